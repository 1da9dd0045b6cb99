#version 460
// Hashes one mapped page's address and merged depths. The frame's hash is a sum, so slots and order do not show.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    uint slot = group_index();
    if (slot >= unless_halted(u.target.slot_count) || !has(PAGES[slot].flags, PAGE_MAPPED))
        return;
    PhysicalPage page = PAGES[slot];
    uint name = u.target.maps.at[page.mip_view / MAP_MIPS].name + page.mip_view % MAP_MIPS;
    uint seed = scramble(scramble(scramble(name) + uint(page.address.x)) + uint(page.address.y));
    uvec2 sum = uvec2(0u);
    for (uint i = LANE; i < PAGE_QUADS; i += LANES) {
        uvec4 depths = AS(QuadArray, u.target.dynamic_layer).at[slot * PAGE_QUADS + i];
        uint hash = scramble(seed + i);
        [[unroll]] for (int n = 0; n < 4; n++) {
            hash = scramble(hash + depths[n]);
            sum += uvec2(hash, hash * (hash >> 15 | 1u));
        }
    }
    sum = subgroupAdd(sum);
    if (subgroupElect()) {
        atomicAdd(CONTROL.depth_hash.x, sum.x);
        atomicAdd(CONTROL.depth_hash.y, sum.y);
    }
}
