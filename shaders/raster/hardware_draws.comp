#version 460
// Writes the pass's two indirect draws, for one-sided and two-sided clusters. One thread.
#include "common/kernel.glsl"

void main() {
    const uint vertices = 3u * CLUSTER_TRIANGLES;
    CONTROL.hardware_draws[0] = uvec4(vertices, queue_length(of_this_pass(QUEUE_ONE_SIDED_DRAWS)), 0u, 0u);
    CONTROL.hardware_draws[1] = uvec4(vertices, queue_length(of_this_pass(QUEUE_TWO_SIDED_DRAWS)), 0u, 0u);
}
