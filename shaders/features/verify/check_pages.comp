#version 460
// Checks one physical page against the lists, its page table, its flag pyramid and its request.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

void expect(bool holds, uint kind) {
    if (!holds)
        atomicAdd(OWN.broken.at[kind], 1u);
}

bool is_in_table(uint slot, PhysicalPage page) {
    ivec2 window = u.target.maps.at[page.mip_view / MAP_MIPS].window;
    ivec2 at = unpack_page(page.page);
    uint mip = page.mip_view % MAP_MIPS;
    return at == page.address - window && max(at.x, at.y) < int(MAP_PAGES >> mip) &&
           page.entry == entry_index(table_of(page.mip_view), wrap_of(window), mip, at) &&
           PAGE_TABLES[page.entry] == (ENTRY_RESIDENT | slot);
}

// The base holds the page's flags and no others, and each cell above holds at least those.
bool is_in_pyramid(PhysicalPage page) {
    uint mip = page.mip_view % MAP_MIPS;
    ivec2 at = unpack_page(page.page);
    uint pyramid = pyramid_of(table_of(page.mip_view), mip);
    uint flags = page.flags & (WANTS_ANY | PAGE_MAPPED);
    bool covered = pyramid_flags(pyramid, pyramid_byte(mip, 0u, at)) == flags;
    for (uint height = 1u; height + mip < MAP_MIPS; height++)
        covered = covered && (pyramid_flags(pyramid, pyramid_byte(mip, height, at)) & flags) == flags;
    ivec4 uncached = unpack_page_rect(u.target.uncached_rects.at[page.mip_view]);
    return covered && (!has(flags, WANTS_ANY) || !is_empty(intersect(uncached, at.xyxy)));
}

bool serves_request(uint slot, PhysicalPage page) {
    if (page.order >= queue_length(QUEUE_REQUESTS))
        return false;
    Request request = REQUESTS[page.order];
    return request.slot == slot && request.mip_view == page.mip_view && request.page == page.page &&
           page.last_tick == frame.world.tick;
}

void main() {
    uint slot = thread_index();
    if (slot >= unless_halted(u.target.slot_count))
        return;
    PhysicalPage page = PAGES[slot];
    expect(OWN.checks.at[slot].listings == 1u, BROKEN_LISTS);
    if (!has(page.flags, PAGE_RESIDENT))
        return;
    bool has_map = page.mip_view / MAP_MIPS < u.target.map_count;
    expect(has_map && is_in_table(slot, page), BROKEN_TABLES);
    expect(!has_map || is_in_pyramid(page), BROKEN_PYRAMIDS);
    expect(!has(page.flags, PAGE_MAPPED) || serves_request(slot, page), BROKEN_REQUESTS);
}
