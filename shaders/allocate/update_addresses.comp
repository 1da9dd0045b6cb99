#version 460
// Carries a physical page into this frame: folds last frame's dirty slots (7.1), then finds its map again or drops
// it (4.2).
#include "common/kernel.glsl"
#include "common/tables.glsl"

// Only mapped pages set flags, so clearing what they set empties every pyramid.
void clear_pyramid(PhysicalPage page) {
    uint mip = page.level % MAP_MIPS;
    for (uint height = 0u; height + mip < MAP_MIPS; height++)
        TABLES[page.pyramid + pyramid_byte(mip, height, unpack_page(page.page)) / 4u] = 0u;
}

void fold_marks(inout PhysicalPage page) {
    page.flags &= ~((page.marks & (MARK_DYNAMIC_DIRTY | MARK_STATIC_DIRTY)) * PAGE_DYNAMIC_INITIALIZED);
    page.flags |= flag_if(has(page.marks, MARK_WPO_ALLOWED), PAGE_FORCE_CACHED);
    page.flags &= ~PAGE_FRAME_FLAGS;
    page.pending |= page.marks & MARK_PENDING;
    page.marks = 0u;
}

// Returns false if the page is dropped.
bool find_map(inout PhysicalPage page) {
    uint map = u.paging.map_moves.at[page.level / MAP_MIPS];
    if (map == NONE)
        return false;
    ivec2 at = page.address - u.target.maps.at[map].window;
    if (any(greaterThanEqual(uvec2(at), uvec2(MAP_PAGES))))
        return false;
    page.level = map * MAP_MIPS + page.level % MAP_MIPS;
    page.page = pack_page(at);
    page.flags |= flag_if(!has(u.target.maps.at[map].flags, MAP_IN_VIEW), PAGE_OUT_OF_VIEW);
    GROW_LEVEL_RECT(u.target.levels.at[page.level].resident, at);
    return true;
}

void main() {
    uint slot = thread_index();
    if (slot >= unless_halted(u.paging.previous_slot_count) || !has(PAGES[slot].flags, PAGE_RESIDENT))
        return;
    PhysicalPage page = PAGES[slot];
    if (has(page.flags, PAGE_MAPPED))
        clear_pyramid(page);
    fold_marks(page);
    bool kept = find_map(page);
    if (!kept)
        page.flags = 0u;
    PAGES[slot] = page;
    count(COUNTER_LRU_DROPPED, uint(!kept));
}
