// The page test (5.3): a visible cluster becomes a candidate on each page that wants its layer and detail, and whose
// receiver mask it touches.

void test_page(Draw draw, Candidate candidate, ivec2 page) {
    bool wanted = true;
    candidate.dirty |= pack_page(page) << CANDIDATE_PAGE_SHIFT;
    if (CAMERA) {
        candidate.slot = draw.table + page.y * draw.wrap + page.x;
    } else {
        candidate.slot = slot_of_entry(PAGE_TABLES[entry_index(draw.table, draw.wrap, draw.mip_view % MAP_MIPS, page)]);
        // Its flags, dirty flags and mask, in one load.
        uvec4 state = candidate.slot == NONE ? uvec4(0u) : AS(PageHeadArray, u.target.pages).at[candidate.slot].head;
        uvec2 seen = state.zw & mask_of(within_page(unpack_rect(candidate.rect), page));
        wanted = has(state.x, draw.flags & WANTS_ANY) && (!has(draw.flags, DRAW_DYNAMIC) || seen != uvec2(0u));
    }
    uint index = queue_reserve(QUEUE_CANDIDATES, uint(wanted));
    if (index != NONE)
        ITEMS(CandidateArray, QUEUE_CANDIDATES)[index] = candidate;
}
