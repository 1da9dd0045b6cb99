#version 460
// Zeroes one mapped page's counts of overdraw.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    uint slot = group_index();
    uint quads = has(PAGES[slot].flags, PAGE_MAPPED) ? unless_halted(PAGE_TEXELS / 4u) : 0u;
    for (uint i = LANE; i < quads; i += LANES)
        AS(QuadArray, u.shading.overdraw).at[slot * (PAGE_TEXELS / 4u) + i] = uvec4(0u);
}
