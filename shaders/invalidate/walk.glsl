// Walks the mapped and retained pages under a changed instance, unless static casters hide it on all of them (8.2).

const uint INVALIDATION_QUEUE = WIDE ? QUEUE_WIDE_INVALIDATIONS : QUEUE_INVALIDATIONS;

shared uint shows_to_group;

// The includer's: what is done to each page.
void visit_page(InvalidationJob job, uint slot);

uint slot_under(InvalidationJob job, ivec2 page) {
    return slot_of_entry(PAGE_TABLES[entry_index(job.table, job.wrap, job.mip, page)]);
}

// Whether the light may see the instance on one of the job's `count` pages. If WIDE, the whole group calls.
bool shows(InvalidationJob job, uint count) {
    ivec4 rect = unpack_rect(job.rect);
    bool found = !rule(RULE_INVALIDATE_HZB);
    for (uint n = WIDE ? LANE : 0u; n < count && !found; n += WIDE ? LANES : 1u) {
        ivec2 page = nth_of(rect >> PAGE_SHIFT, n);
        uint slot = slot_under(job, page);
        if (slot != NONE)
            found = !has(PAGES[slot].flags, PAGE_HZB_VALID) ||
                    !is_occluded(hzb_of(slot, 0u), within_page(rect, page), job.nearest);
    }
    if (!WIDE)
        return found;
    if (LANE == 0u)
        shows_to_group = 0u;
    barrier();
    if (found)
        atomicOr(shows_to_group, 1u);
    barrier();
    return shows_to_group != 0u;
}

void walk_invalidated_pages() {
    bool working = thread_index() < queue_length(INVALIDATION_QUEUE);
    uint index = WIDE ? group_item(INVALIDATION_QUEUE, working) : thread_index();
    if (!WIDE && !working)
        return;
    InvalidationJob job = ITEMS(InvalidationJobArray, INVALIDATION_QUEUE)[index];
    ivec4 pages = unpack_rect(job.rect) >> PAGE_SHIFT;
    uint count = working ? uint(area_of(pages)) : 0u;
    count = shows(job, count) ? count : 0u;
    for (uint n = WIDE ? LANE : 0u; n < count; n += WIDE ? LANES : 1u) {
        uint slot = slot_under(job, nth_of(pages, n));
        if (slot != NONE)
            visit_page(job, slot);
    }
}
