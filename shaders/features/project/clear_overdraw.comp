#version 460
// Zeroes one mapped page's counts of overdraw.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/project/shading.h"

OWN_UNIFORMS(ProjectionUniforms);

void main() {
    uint slot = group_index();
    if (slot >= unless_halted(u.target.slot_count))
        return;
    uint quads = has(PAGES[slot].flags, PAGE_MAPPED) ? PAGE_QUADS : 0u;
    for (uint i = LANE; i < quads; i += LANES)
        AS(QuadArray, OWN.shading.overdraw).at[slot * PAGE_QUADS + i] = uvec4(0u);
}
