#include "analysis/curve_log.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

enum { PASS_OPTIMAL, PASS_LRU, PASS_LRU_OVERFLOWING, PASS_COUNT };

typedef struct {
    const RequestLog *log;
    size_t first_counted;
    size_t largest_frame; // warm-up included
    size_t optimal_limit;
    uint64_t *hits[PASS_COUNT]; // by depth, then summed to hits by pool size
} Passes;

void counts_reach(uint64_t **counts, size_t index) {
    size_t length = arrlenu(*counts);
    if (index >= length)
        memset(arraddnptr(*counts, index + 1 - length), 0, (index + 1 - length) * sizeof **counts);
}

static void run_pass(void *context, size_t pass) {
    Passes *passes = context;
    uint64_t *hits = NULL;
    counts_reach(&hits, 0);
    if (pass == PASS_LRU)
        count_hits_by_recency(passes->log, passes->first_counted, &hits);
    else if (pass == PASS_LRU_OVERFLOWING)
        count_hits_by_sweep(passes->log, EVICT_LEAST_RECENT, passes->largest_frame, passes->first_counted, &hits);
    else if (passes->optimal_limit > 0)
        count_hits_by_sweep(passes->log, EVICT_NEEDED_LAST, passes->optimal_limit, passes->first_counted, &hits);
    while (arrlen(hits) > 1 && arrlast(hits) == 0)
        (void)arrpop(hits);
    for (size_t depth = 1; depth < arrlenu(hits); depth++)
        hits[depth] += hits[depth - 1];
    passes->hits[pass] = hits;
}

uint64_t curve_at(CurveSeries series, size_t pool) {
    return series.values[MIN(pool, series.last)];
}

static CurveSeries series_of_size(size_t last) {
    return (CurveSeries){NEW_ARRAY(uint64_t, last + 1), last};
}

static CurveSeries hits_of(const Passes *passes, size_t pass) {
    return (CurveSeries){passes->hits[pass], arrlenu(passes->hits[pass]) - 1};
}

static void measure_demand(Curve *curve, Passes *passes, uint64_t warmup) {
    const LoggedFrame *frames = passes->log->frames;
    size_t frame_count = arrlenu(frames);
    uint64_t *frames_by_size = NULL;
    counts_reach(&frames_by_size, 0);
    for (size_t index = 0; index < frame_count; index++) {
        size_t size = frames[index].end - frames[index].first;
        uint64_t elapsed = (uint64_t)(frames[index].number - frames[0].number);
        passes->largest_frame = MAX(passes->largest_frame, size);
        if (elapsed < warmup) {
            passes->first_counted++;
            continue;
        }
        if (size > curve->peak_requests || curve->frames == 0) {
            curve->peak_requests = size;
            curve->peak_frame = frames[index].number;
        }
        curve->frames = elapsed - warmup + 1;
        curve->requests += size;
        counts_reach(&frames_by_size, size);
        frames_by_size[size]++;
    }
    curve->overflow = series_of_size(curve->peak_requests);
    uint64_t larger_frames = 0;
    for (size_t pool = curve->peak_requests; pool > 0; pool--) {
        larger_frames += frames_by_size[pool];
        curve->overflow.values[pool - 1] = curve->overflow.values[pool] + larger_frames;
    }
    arrfree(frames_by_size);
}

// Pools below `boundary` take their hits from `small`.
static CurveSeries new_pages(const Curve *curve, CurveSeries small, size_t boundary, CurveSeries large) {
    CurveSeries series = series_of_size(MAX(boundary, large.last));
    for (size_t pool = 0; pool <= series.last; pool++) {
        uint64_t hits = curve_at(pool < boundary ? small : large, pool);
        series.values[pool] = curve->requests - curve_at(curve->overflow, pool) - hits;
    }
    return series;
}

Curve curve_compute(const RequestLog *log, CurveOptions options) {
    Curve curve = {0};
    Passes passes = {.log = log,
                     .optimal_limit = MIN(options.optimal_limit, hmlenu(log->latest) + arrlenu(log->drops))};
    measure_demand(&curve, &passes, options.warmup);
    parallel_for(PASS_COUNT, run_pass, &passes);
    CurveSeries optimal = hits_of(&passes, PASS_OPTIMAL);
    curve.optimal = new_pages(&curve, optimal, passes.largest_frame, optimal);
    curve.lru =
        new_pages(&curve, hits_of(&passes, PASS_LRU_OVERFLOWING), passes.largest_frame, hits_of(&passes, PASS_LRU));
    for (size_t pass = 0; pass < PASS_COUNT; pass++)
        arrfree(passes.hits[pass]);
    return curve;
}

void curve_free(Curve *curve) {
    free(curve->overflow.values);
    free(curve->lru.values);
    free(curve->optimal.values);
    *curve = (Curve){0};
}

uint64_t pool_for_load(uint64_t peak_requests, double load_limit) {
    if (load_limit <= 0 || load_limit >= 1 || peak_requests == 0)
        return peak_requests;
    double pool = floor((double)peak_requests / load_limit);
    return (uint64_t)MIN(pool, 0x1p53) + ((double)peak_requests / pool > load_limit);
}
