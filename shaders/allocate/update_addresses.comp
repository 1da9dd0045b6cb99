#version 460
// Carries a physical page into this frame: folds last frame's dirty flags (7.1), then finds its map again or drops
// it (4.2).
#include "common/kernel.glsl"
#include "common/tables.glsl"

// Only mapped pages set flags, so clearing what they set empties every pyramid. If its map is gone, that storage may
// already serve another map, as any kind of table.
void clear_pyramid(PhysicalPage page) {
    uint mip = page.mip_view % MAP_MIPS;
    for (uint height = 0u; height + mip < MAP_MIPS; height++)
        PYRAMIDS[page.pyramid + pyramid_byte(mip, height, unpack_page(page.page)) / 4u] = 0u;
}

void fold_dirty_flags(inout PhysicalPage page) {
    page.flags &= ~((page.dirty & (DIRTY_DYNAMIC | DIRTY_STATIC)) * PAGE_DYNAMIC_INITIALIZED);
    page.flags |= flag_if(has(page.dirty, DIRTY_WPO_ALLOWED), PAGE_FORCE_CACHED);
    page.flags &= ~PAGE_FRAME_FLAGS;
    page.pending |= page.dirty & DIRTY_PENDING;
    page.dirty = 0u;
}

// Returns false if the page is dropped.
bool find_map(inout PhysicalPage page) {
    uint map = u.paging.map_moves.at[page.mip_view / MAP_MIPS];
    if (map == NONE)
        return false;
    ivec2 at = page.address - u.target.maps.at[map].window;
    if (any(greaterThanEqual(uvec2(at), uvec2(MAP_PAGES))))
        return false;
    page.mip_view = map * MAP_MIPS + page.mip_view % MAP_MIPS;
    page.page = pack_page(at);
    page.flags |= flag_if(!has(u.target.maps.at[map].flags, MAP_IN_VIEW), PAGE_OUT_OF_VIEW);
    GROW_PAGE_RECT(u.paging.resident_rects.at[page.mip_view], at);
    return true;
}

void main() {
    uint slot = thread_index();
    if (slot >= unless_halted(u.paging.previous_slot_count) || !has(PAGES[slot].flags, PAGE_RESIDENT))
        return;
    PhysicalPage page = PAGES[slot];
    if (has(page.flags, PAGE_MAPPED))
        clear_pyramid(page);
    fold_dirty_flags(page);
    bool kept = find_map(page);
    if (!kept)
        page.flags = 0u;
    PAGES[slot] = page;
    count_if(COUNTER_LRU_DROPPED, !kept);
}
