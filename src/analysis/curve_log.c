#include "analysis/curve_log.h"

#include "base/memory.h"

enum { MAX_REQUESTS = 1000000000, FIRST_PAGE_BITS = 10, PREFETCH_DISTANCE = 16 };

// What has become of a request. It has ended once its page is requested again, dropped or expired.
enum { FATE_ENDED, FATE_LIVE, FATE_HELD };

RequestLog *request_log_create(int64_t max_page_age) {
    RequestLog *log = NEW(RequestLog);
    log->max_page_age = max_page_age;
    log->page_bits = FIRST_PAGE_BITS;
    log->pages = NEW_ARRAY(PageEntry, (size_t)1 << log->page_bits);
    arrput(log->previous, 0);
    arrput(log->fates, FATE_ENDED);
    return log;
}

void request_log_free(RequestLog *log) {
    if (!log)
        return;
    arrfree(log->frames);
    arrfree(log->previous);
    arrfree(log->drops);
    arrfree(log->fates);
    arrfree(log->overdue);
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
    while (log->pages[slot].latest && log->pages[slot].page != page)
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
        if (old[i].latest)
            *find_page(log, old[i].page) = old[i];
    free(old);
}

static void log_drops(RequestLog *log, const RequestFrame *frame) {
    for (size_t i = 0; i < frame->dropped_count; i++) {
        RequestNumber latest = find_page(log, frame->dropped[i])->latest;
        if (log->fates[latest] != FATE_ENDED)
            arrput(log->drops, latest);
        log->fates[latest] = FATE_ENDED;
    }
}

// Requests come oldest first. The oldest page of all needs no hole: both policies evict it before any that can hit.
static void expire_request(RequestLog *log, RequestNumber request) {
    if (log->fates[request] == FATE_HELD) {
        log->fates[request] = FATE_LIVE;
        arrput(log->overdue, request);
        return;
    }
    if (arrlen(log->overdue) > 0 && log->fates[request] == FATE_LIVE)
        arrput(log->drops, request);
    log->fates[request] = FATE_ENDED;
}

static void expire_pages(RequestLog *log, int64_t frame, const uint64_t *held, size_t held_count) {
    size_t aged_before = log->aged_frames;
    while (log->aged_frames < arrlenu(log->frames) && frame - log->frames[log->aged_frames].number > log->max_page_age)
        log->aged_frames++;
    RequestNumber first = aged_before > 0 ? log->frames[aged_before - 1].end : 1;
    RequestNumber end = log->aged_frames > 0 ? log->frames[log->aged_frames - 1].end : 1;
    for (size_t i = 0; i < held_count; i++) {
        RequestNumber latest = find_page(log, held[i])->latest;
        if (latest < end && log->fates[latest] == FATE_LIVE)
            log->fates[latest] = FATE_HELD;
    }
    RequestNumber *overdue = log->overdue;
    log->overdue = NULL;
    for (size_t i = 0; i < arrlenu(overdue); i++)
        expire_request(log, overdue[i]);
    arrfree(overdue);
    for (RequestNumber request = first; request < end; request++)
        expire_request(log, request);
}

static RequestNumber log_requests(RequestLog *log, const RequestFrame *frame, RequestNumber first) {
    RequestNumber next = first;
    make_room_for_pages(log, frame->requested_count);
    arrsetlen(log->previous, first + frame->requested_count);
    arrsetlen(log->fates, first + frame->requested_count);
    for (size_t i = 0; i < frame->requested_count; i++) {
        if (i + PREFETCH_DISTANCE < frame->requested_count)
            __builtin_prefetch(&log->pages[home_slot(log, frame->requested[i + PREFETCH_DISTANCE])]);
        PageEntry *entry = find_page(log, frame->requested[i]);
        if (entry->latest >= first)
            continue;
        log->page_count += !entry->latest;
        log->previous[next] = log->fates[entry->latest] == FATE_LIVE ? entry->latest : 0;
        log->fates[entry->latest] = FATE_ENDED;
        log->fates[next] = FATE_LIVE;
        *entry = (PageEntry){frame->requested[i], next++};
    }
    arrsetlen(log->previous, next);
    return next;
}

bool request_log_add(RequestLog *log, const RequestFrame *frame, Error *error) {
    if (arrlenu(log->previous) + frame->requested_count > MAX_REQUESTS)
        return fail_input(error, "more than %d requests; take fewer frames with --frames", MAX_REQUESTS);
    LoggedFrame logged = {frame->frame, (RequestNumber)arrlenu(log->previous), .first_drop = arrlenu(log->drops)};
    if (arrlen(log->frames) > 0 && frame->frame - 1 > arrlast(log->frames).number)
        expire_pages(log, frame->frame - 1, NULL, 0);
    log_drops(log, frame);
    logged.end = log_requests(log, frame, logged.first);
    expire_pages(log, frame->frame, frame->held, frame->held_count);
    logged.end_drop = arrlenu(log->drops);
    arrput(log->frames, logged);
    return true;
}

static bool add_frame(void *log, const RequestFrame *frame, Error *error) {
    return request_log_add(log, frame, error);
}

bool request_log_read(RequestLog *log, const char *path, uint64_t frame_limit, Error *error) {
    return requests_file_read(path, frame_limit, add_frame, log, error);
}
