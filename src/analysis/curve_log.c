#include "analysis/curve_log.h"

#include "base/memory.h"

enum { MAX_REQUESTS = 1000000000 };

// What has become of a request. It has ended once its page is requested again, dropped or expired.
enum { LIFE_ENDED, LIFE_LIVE, LIFE_HELD };

RequestLog *request_log_create(int64_t max_page_age) {
    RequestLog *log = NEW(RequestLog);
    log->max_page_age = max_page_age;
    arrput(log->previous, 0);
    arrput(log->lives, LIFE_ENDED);
    return log;
}

void request_log_free(RequestLog *log) {
    if (!log)
        return;
    arrfree(log->frames);
    arrfree(log->previous);
    arrfree(log->drops);
    arrfree(log->lives);
    arrfree(log->overdue);
    hmfree(log->latest);
    free(log);
}

static void log_drops(RequestLog *log, const RequestFrame *frame) {
    for (size_t i = 0; i < frame->dropped_count; i++) {
        RequestNumber latest = hmget(log->latest, frame->dropped[i]);
        if (log->lives[latest] != LIFE_ENDED)
            arrput(log->drops, latest);
        log->lives[latest] = LIFE_ENDED;
    }
}

// Requests come oldest first. The oldest page of all needs no hole: both policies evict it before any that can hit.
static void expire_request(RequestLog *log, RequestNumber request) {
    if (log->lives[request] == LIFE_HELD) {
        log->lives[request] = LIFE_LIVE;
        arrput(log->overdue, request);
        return;
    }
    if (arrlen(log->overdue) > 0 && log->lives[request] == LIFE_LIVE)
        arrput(log->drops, request);
    log->lives[request] = LIFE_ENDED;
}

static void expire_pages(RequestLog *log, int64_t frame, const uint64_t *held, size_t held_count) {
    size_t aged_before = log->aged_frames;
    while (log->aged_frames < arrlenu(log->frames) && frame - log->frames[log->aged_frames].number > log->max_page_age)
        log->aged_frames++;
    RequestNumber first = aged_before > 0 ? log->frames[aged_before - 1].end : 1;
    RequestNumber end = log->aged_frames > 0 ? log->frames[log->aged_frames - 1].end : 1;
    for (size_t i = 0; i < held_count; i++) {
        RequestNumber latest = hmget(log->latest, held[i]);
        if (latest < end && log->lives[latest] == LIFE_LIVE)
            log->lives[latest] = LIFE_HELD;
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
    arrsetlen(log->previous, first + frame->requested_count);
    arrsetlen(log->lives, first + frame->requested_count);
    for (size_t i = 0; i < frame->requested_count; i++) {
        RequestNumber latest = hmget(log->latest, frame->requested[i]);
        if (latest >= first)
            continue;
        log->previous[next] = log->lives[latest] == LIFE_LIVE ? latest : 0;
        log->lives[latest] = LIFE_ENDED;
        log->lives[next] = LIFE_LIVE;
        hmput(log->latest, frame->requested[i], next);
        next++;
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
