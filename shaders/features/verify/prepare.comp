#version 460
// Gives the scratch pool a blank copy of one mapped page, which wants both layers drawn.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void publish(uint slot, PhysicalPage page) {
    uint mip = page.mip_view % MAP_MIPS;
    ivec2 at = unpack_page(page.page);
    u.audit.fresh_tables.at[page.entry] = ENTRY_RESIDENT | slot;
    for (uint height = 0u; height + mip < MAP_MIPS; height++) {
        uint index = pyramid_byte(mip, height, at);
        atomicOr(u.audit.fresh_tables.at[page.pyramid + index / 4u], (page.flags & WANTS_ANY) << (index % 4u * 8u));
    }
    GROW_PAGE_RECT(u.audit.fresh_levels.at[page.mip_view].uncached, at);
}

void main() {
    uint slot = group_index();
    PhysicalPage page = PAGES[slot];
    bool mapped = !halted() && has(page.flags, PAGE_MAPPED);
    for (uint i = LANE; i < (mapped ? PAGE_TEXELS / 4u : 0u); i += LANES) {
        AS(QuadArray, u.audit.fresh_layers[0]).at[slot * (PAGE_TEXELS / 4u) + i] = uvec4(0u);
        AS(QuadArray, u.audit.fresh_layers[1]).at[slot * (PAGE_TEXELS / 4u) + i] = uvec4(0u);
    }
    if (!mapped || LANE != 0u)
        return;
    page.flags =
        PAGE_RESIDENT | PAGE_MAPPED | (has(page.flags, PAGE_DETAIL) ? WANTS_ANY : WANTS_STATIC | WANTS_DYNAMIC);
    page.dirty = 0u;
    u.audit.fresh_pages.at[slot] = page;
    publish(slot, page);
}
