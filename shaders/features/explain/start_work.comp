#version 460
// Gives each draw an empty record for the later passes to fill.
#include "common/kernel.glsl"
#include "common/attribution.h"

OWN_UNIFORMS(AttributionUniforms);

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_DRAWS))
        return;
#define DRAW ITEMS(DrawArray, QUEUE_DRAWS)[index]
    uint dirty = DRAW.flags >> DRAW_DIRTY_SHIFT;
    uint flags =
        flag_if(has(dirty, DIRTY_BY_DEFORMATION), WORK_DEFORMING) | flag_if(has(dirty, DIRTY_BY_WPO), WORK_SWAYING);
    Work none = Work(uvec2(0u), 0u);
    OWN.draw_work.at[index] = DrawWork(none, none, none, DRAW.instance, DRAW.mip_view, flags, 0u, 0u, 0u, 0u);
}
