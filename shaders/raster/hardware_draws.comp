#version 460
// Writes the pass's two indirect draws, for one-sided and two-sided items, into its unused queue of spans.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "raster/hardware.glsl"

void main() {
    uint items = queue_length(of_this_pass(LANE == 0u ? QUEUE_RASTER_JOBS : QUEUE_TWO_SIDED_ITEMS));
    ITEMS(QuadArray, of_this_pass(QUEUE_SPANS))[LANE] = uvec4(3u * CLUSTER_TRIANGLES, items, 0u, 0u);
}
