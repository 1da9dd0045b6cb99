// Walks the mapped and retained pages under a changed instance, except where static casters hide it.

const uint INVALIDATION_QUEUE = WIDE ? QUEUE_WIDE_INVALIDATIONS : QUEUE_INVALIDATIONS;

// The includer's: whether the page can be passed over without a look at its HZB, and what is done to it otherwise.
bool can_skip_page(InvalidationJob job, uint slot);
void visit_page(InvalidationJob job, uint slot);

void walk_invalidated_pages() {
    bool working = thread_index() < queue_length(INVALIDATION_QUEUE);
    uint index = WIDE ? group_item(INVALIDATION_QUEUE, working) : thread_index();
    if (!working)
        return;
    InvalidationJob job = ITEMS(InvalidationJobArray, INVALIDATION_QUEUE)[index];
    ivec4 rect = unpack_rect(job.rect);
    ivec4 pages = rect >> PAGE_SHIFT;
    for (uint n = WIDE ? LANE : 0u; n < area_of(pages); n += WIDE ? LANES : 1u) {
        ivec2 page = nth_of(pages, n);
        uint slot = slot_of_entry(PAGE_TABLES[entry_index(job.table, job.wrap, job.mip, page)]);
        if (slot == NONE || can_skip_page(job, slot))
            continue;
        if (rule(RULE_INVALIDATE_HZB) && has(PAGES[slot].flags, PAGE_HZB_VALID) &&
            is_occluded(hzb_of(slot, 0u), within_page(rect, page), job.nearest))
            continue;
        visit_page(job, slot);
    }
}
