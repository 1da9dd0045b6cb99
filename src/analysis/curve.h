// New pages against pool size, for every size at once, under LRU and under the offline optimum.
//
// The cache follows the GPU's rules. In each frame, dropped pages free their slots and requested pages that are
// resident hit. The other requests then take a slot each, in order: a free one, or else that of a page which this
// frame does not request. Requests left without a slot overflow, and are neither new nor resident.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct RequestLog RequestLog;

// A page is freed in the first frame in which it has gone unrequested for more than `max_page_age` frames.
RequestLog *request_log_create(int64_t max_page_age);
void request_log_free(RequestLog *log);

typedef struct {
    int64_t frame; // rises from call to call; frames that are left out request nothing
    // In address order: of pages last requested in the same frame, LRU evicts the earlier first. Repeats count once.
    const uint64_t *requested;
    size_t requested_count;
    const uint64_t *dropped; // freed before this frame's requests; unknown ids are ignored
    size_t dropped_count;
    const uint64_t *held; // these do not expire in this frame, however old
    size_t held_count;
} RequestFrame;

bool request_log_add(RequestLog *log, const RequestFrame *frame, Error *error);

typedef bool RequestFrameHandler(void *context, const RequestFrame *frame, Error *error);
// Hands over the first `frame_limit` frames of a CSV with the columns frame and page.
bool requests_file_read(const char *path, uint64_t frame_limit, RequestFrameHandler *handle, void *context,
                        Error *error);
// Adds them to a log.
bool request_log_read(RequestLog *log, const char *path, uint64_t frame_limit, Error *error);

typedef struct {
    uint64_t warmup;      // frames at the start that fill the cache, but count in no figure
    size_t optimal_limit; // the largest pool to find the optimum for; 0 for none
} CurveOptions;

// Total new pages by pool size. Use curve_at().
typedef struct {
    uint64_t *values;
    size_t last; // larger pools have the last value
} CurveSeries;

typedef struct {
    uint64_t frames, requests;
    uint64_t peak_requests; // of one frame: the smallest pool without overflow
    int64_t peak_frame;     // the first with that many
    CurveSeries overflow, lru, optimal;
} Curve;

Curve curve_compute(const RequestLog *log, CurveOptions options);
void curve_free(Curve *curve);
uint64_t curve_at(CurveSeries series, size_t pool);
// The smallest pool that `peak_requests` load no further than `load_limit`, which is 0 for no limit.
uint64_t pool_for_load(uint64_t peak_requests, double load_limit);
