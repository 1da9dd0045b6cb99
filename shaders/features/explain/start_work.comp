#version 460
// Gives each draw an empty record for sum_work.comp to fill.
#include "common/kernel.glsl"
#include "common/attribution.h"

OWN_UNIFORMS(AttributionUniforms);

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_DRAWS))
        return;
    OWN.draw_work.at[index] =
        DrawWork(ITEMS(DrawArray, QUEUE_DRAWS)[index].instance, ITEMS(DrawArray, QUEUE_DRAWS)[index].mip_view, 0u, 0u);
}
