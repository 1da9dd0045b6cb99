#version 460
// Gives the scratch pool a blank copy of one mapped page, which wants both layers drawn.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

void publish(uint slot, PhysicalPage page) {
    uint mip = page.mip_view % MAP_MIPS;
    ivec2 at = unpack_page(page.page);
    OWN.fresh_page_tables.at[page.entry] = ENTRY_RESIDENT | slot;
    for (uint height = 0u; height + mip < MAP_MIPS; height++) {
        uint index = pyramid_byte(mip, height, at);
        atomicOr(OWN.fresh_flag_pyramids.at[page.pyramid + index / 4u], (page.flags & WANTS_ANY) << (index % 4u * 8u));
    }
    GROW_PAGE_RECT(OWN.fresh_uncached_rects.at[page.mip_view], at);
}

void main() {
    uint slot = group_index();
    if (slot >= unless_halted(u.target.slot_count))
        return;
    PhysicalPage page = PAGES[slot];
    bool mapped = has(page.flags, PAGE_MAPPED);
    for (uint i = LANE; i < (mapped ? PAGE_QUADS : 0u); i += LANES) {
        AS(QuadArray, OWN.fresh_dynamic_layer).at[slot * PAGE_QUADS + i] = uvec4(0u);
        AS(QuadArray, OWN.fresh_static_layer).at[slot * PAGE_QUADS + i] = uvec4(0u);
    }
    if (!mapped || LANE != 0u)
        return;
    page.flags =
        PAGE_RESIDENT | PAGE_MAPPED | (has(page.flags, PAGE_DETAIL) ? WANTS_ANY : WANTS_STATIC | WANTS_DYNAMIC);
    page.dirty = 0u;
    OWN.fresh_pages.at[slot] = page;
    publish(slot, page);
}
