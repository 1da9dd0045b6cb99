#version 460
// Empties one page of camera grid `arguments.index`. Samples past its edge are nearest, so that they never keep the HZB
// from hiding something.
#include "common/kernel.glsl"

void main() {
    uvec2 size = uvec2(u.target.maps.at[arguments.index].size);
    uint slot = u.target.maps.at[arguments.index].storage + group_index();
    uvec2 corner = gl_WorkGroupID.xy * PAGE_SIZE;
    uint pairs = unless_halted(PAGE_TEXELS / 2u);
    for (uint i = LANE; i < pairs; i += LANES) {
        uvec2 at = corner + uvec2(2u * i % PAGE_SIZE, 2u * i / PAGE_SIZE);
        bool below = at.y >= size.y;
        AS(QuadArray, u.target.dynamic_layer).at[slot * (PAGE_TEXELS / 2u) + i] =
            uvec4(0u, flag_if(below || at.x >= size.x, NONE), 0u, flag_if(below || at.x + 1u >= size.x, NONE));
    }
}
