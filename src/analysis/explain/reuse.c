#include "analysis/explain/reuse.h"

#include "base/memory.h"

struct PageHistory {
    uint64_t key;
    uint32_t requested; // the tick of its last request
    uint32_t born;      // the tick at which it got its physical page, if that frame is selected; or 0
};

static void histogram_add(Histogram *histogram, uint32_t value) {
    histogram->bins[value > 1 ? 32 - __builtin_clz(value - 1) : 0]++;
}

size_t histogram_length(const Histogram *histogram) {
    size_t length = BIN_COUNT;
    while (length && !histogram->bins[length - 1])
        length--;
    return length;
}

static uint32_t pages_up_to(const Reuse *reuse, uint32_t tick) {
    uint32_t count = 0;
    for (; tick; tick &= tick - 1)
        count += reuse->page_tree[tick - 1];
    return count;
}

static void take_from_tick(Reuse *reuse, uint32_t tick) {
    for (size_t node = tick; node <= arrlenu(reuse->page_tree); node += node & -node)
        reuse->page_tree[node - 1]--;
}

static void end_life(Reuse *reuse, PageHistory *page) {
    if (page->born)
        histogram_add(&reuse->lifetimes, page->requested - page->born + 1);
    page->born = 0;
}

static void forget_dropped(Reuse *reuse, const FrameResult *frame) {
    for (size_t i = 0; i < frame->dropped_count; i++) {
        PageHistory *page = hmgetp_null(reuse->pages, frame->dropped_ids[i]);
        if (!page)
            continue;
        end_life(reuse, page);
        take_from_tick(reuse, page->requested);
        (void)hmdel(reuse->pages, frame->dropped_ids[i]);
    }
}

// Returns the tick of its previous request, or 0.
static uint32_t follow_request(Reuse *reuse, const PageRecord *record, uint32_t tick, bool selected) {
    PageHistory *page = hmgetp_null(reuse->pages, record->id);
    if (!page) {
        hmputs(reuse->pages, (PageHistory){.key = record->id});
        page = hmgetp(reuse->pages, record->id);
    }
    if (record->state == PAGE_STATE_NEW || record->state == PAGE_STATE_OVERFLOW)
        end_life(reuse, page);
    page->born = record->state == PAGE_STATE_NEW && selected ? tick : page->born;
    uint32_t previous = page->requested;
    page->requested = tick;
    return previous;
}

void reuse_add(Reuse *reuse, const FrameResult *frame, bool selected) {
    forget_dropped(reuse, frame);
    uint32_t tick = (uint32_t)arrlenu(reuse->page_tree) + 1, known = (uint32_t)hmlenu(reuse->pages);
    uint32_t *previous = NEW_ARRAY(uint32_t, frame->page_count);
    for (size_t i = 0; i < frame->page_count; i++) {
        previous[i] = follow_request(reuse, &frame->pages[i], tick, selected);
        if (selected && previous[i])
            histogram_add(&reuse->distances, known - pages_up_to(reuse, previous[i] - 1));
        reuse->first_requests += selected && !previous[i];
    }
    for (size_t i = 0; i < frame->page_count; i++)
        if (previous[i])
            take_from_tick(reuse, previous[i]);
    free(previous);
    uint32_t below = pages_up_to(reuse, tick - 1) - pages_up_to(reuse, tick & (tick - 1));
    arrput(reuse->page_tree, below + (uint32_t)frame->page_count);
}

void reuse_finish(Reuse *reuse) {
    for (size_t i = 0; i < hmlenu(reuse->pages); i++)
        end_life(reuse, &reuse->pages[i]);
}

void reuse_free(Reuse *reuse) {
    hmfree(reuse->pages);
    arrfree(reuse->page_tree);
}
