#include "analysis/curve_log.h"

#include "base/memory.h"

enum { MAX_REQUESTS = 1000000000, FIRST_PAGE_BITS = 10, PREFETCH_DISTANCE = 16 };

RequestLog *request_log_create(int64_t max_page_age) {
    RequestLog *log = NEW(RequestLog);
    log->max_page_age = max_page_age;
    log->page_bits = FIRST_PAGE_BITS;
    log->pages = NEW_ARRAY(PageEntry, (size_t)1 << log->page_bits);
    arrput(log->previous, 0);
    return log;
}

void request_log_free(RequestLog *log) {
    if (!log)
        return;
    arrfree(log->frames);
    arrfree(log->previous);
    arrfree(log->drops);
    free(log->pages);
    free(log);
}

static size_t home_slot(const RequestLog *log, uint64_t page) {
    const uint64_t golden_ratio = 0x9e3779b97f4a7c15;
    uint64_t mixed = page * golden_ratio;
    return (mixed ^ mixed >> 32) * golden_ratio >> (64 - log->page_bits);
}

// The page's entry, or the unused one where it would go.
static PageEntry *find_page(const RequestLog *log, uint64_t page) {
    size_t slot = home_slot(log, page);
    while (log->pages[slot].used && log->pages[slot].page != page)
        slot = (slot + 1) & (((size_t)1 << log->page_bits) - 1);
    return &log->pages[slot];
}

static void make_room_for_pages(RequestLog *log, size_t extra) {
    size_t old_size = (size_t)1 << log->page_bits;
    if (2 * (log->page_count + extra) <= old_size)
        return;
    while (2 * (log->page_count + extra) > (size_t)1 << log->page_bits)
        log->page_bits++;
    PageEntry *old = log->pages;
    log->pages = NEW_ARRAY(PageEntry, (size_t)1 << log->page_bits);
    for (size_t i = 0; i < old_size; i++)
        if (old[i].used)
            *find_page(log, old[i].page) = old[i];
    free(old);
}

static void log_drops(RequestLog *log, const RequestFrame *frame) {
    for (size_t i = 0; i < frame->dropped_count; i++) {
        PageEntry *entry = find_page(log, frame->dropped[i]);
        if (entry->latest)
            arrput(log->drops, entry->latest);
        entry->latest = 0;
    }
}

// Pages whose last request is older had expired by the end of the frame before. They need no hole in the stack:
// both policies would evict them before any page that can still hit.
static RequestNumber oldest_live_request(RequestLog *log, int64_t frame) {
    while (frame - 1 - log->frames[log->oldest_live_frame].number > log->max_page_age)
        log->oldest_live_frame++;
    return log->frames[log->oldest_live_frame].first;
}

static RequestNumber log_requests(RequestLog *log, const RequestFrame *frame, RequestNumber first) {
    RequestNumber oldest_live = oldest_live_request(log, frame->frame);
    RequestNumber next = first;
    make_room_for_pages(log, frame->requested_count);
    arrsetlen(log->previous, first + frame->requested_count);
    for (size_t i = 0; i < frame->requested_count; i++) {
        if (i + PREFETCH_DISTANCE < frame->requested_count)
            __builtin_prefetch(&log->pages[home_slot(log, frame->requested[i + PREFETCH_DISTANCE])]);
        PageEntry *entry = find_page(log, frame->requested[i]);
        if (entry->latest >= first)
            continue;
        log->page_count += !entry->used;
        log->previous[next] = entry->latest >= oldest_live ? entry->latest : 0;
        *entry = (PageEntry){frame->requested[i], next++, true};
    }
    arrsetlen(log->previous, next);
    return next;
}

bool request_log_add(RequestLog *log, const RequestFrame *frame, Error *error) {
    if (arrlenu(log->previous) + frame->requested_count > MAX_REQUESTS)
        return fail_input(error, "more than %d requests; take fewer frames with --frames", MAX_REQUESTS);
    LoggedFrame logged = {frame->frame, (RequestNumber)arrlenu(log->previous), .first_drop = arrlenu(log->drops)};
    log_drops(log, frame);
    logged.end_drop = arrlenu(log->drops);
    arrput(log->frames, logged);
    arrlast(log->frames).end = log_requests(log, frame, logged.first);
    return true;
}

static bool add_frame(void *log, const RequestFrame *frame, Error *error) {
    return request_log_add(log, frame, error);
}

bool request_log_read(RequestLog *log, const char *path, uint64_t frame_limit, Error *error) {
    return requests_file_read(path, frame_limit, add_frame, log, error);
}
