#version 460
// Flags the mapped and retained pages under a changed instance, except where static casters hide it.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "features/explain/notes.glsl"

void main() {
    const uint queue = WIDE ? QUEUE_WIDE_INVALIDATIONS : QUEUE_INVALIDATIONS;
    bool working = thread_index() < queue_length(queue);
    uint index = WIDE ? group_item(queue, working) : thread_index();
    if (!working)
        return;
    InvalidationJob job = ITEMS(InvalidationJobArray, queue)[index];
    ivec4 rect = unpack_rect(job.rect);
    ivec4 pages = rect >> PAGE_SHIFT;
    for (uint n = WIDE ? LANE : 0u; n < area_of(pages); n += WIDE ? LANES : 1u) {
        ivec2 page = nth_of(pages, n);
        uint slot = slot_of_entry(TABLES[entry_index(job.table, job.wrap, job.mip, page)]);
        if (slot == NONE || (!NOTING && (PAGES[slot].pending & job.dirty) == job.dirty))
            continue;
        if (rule(RULE_INVALIDATE_HZB) && has(PAGES[slot].flags, PAGE_HZB_VALID) &&
            is_occluded(hzb_of(slot, 0u), within_page(rect, page), job.nearest))
            continue;
        atomicOr(PAGES[slot].pending, job.dirty);
        if (NOTING)
            write_note(QUEUE_CHANGE_NOTES, job.instance, slot, job.dirty);
    }
}
