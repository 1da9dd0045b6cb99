#include "analysis/curve_log.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/parallel.h"

#include <string.h>

enum { TALLY_OPTIMAL, TALLY_LRU, TALLY_LRU_OVERFLOWING, TALLY_COUNT };

typedef struct {
    const RequestLog *log;
    size_t first_counted;
    size_t largest_frame; // warm-up included
    size_t optimal_limit;
    uint64_t *hits[TALLY_COUNT]; // by depth, then summed to hits by pool size
} Tallies;

void counts_reach(uint64_t **counts, size_t index) {
    size_t length = arrlenu(*counts);
    if (index >= length)
        memset(arraddnptr(*counts, index + 1 - length), 0, (index + 1 - length) * sizeof **counts);
}

static void run_tally(void *context, size_t tally) {
    Tallies *tallies = context;
    uint64_t *hits = NULL;
    counts_reach(&hits, 0);
    if (tally == TALLY_LRU)
        count_hits_by_recency(tallies->log, tallies->first_counted, &hits);
    else if (tally == TALLY_LRU_OVERFLOWING)
        count_hits_by_sweep(tallies->log, EVICT_LEAST_RECENT, tallies->largest_frame, tallies->first_counted, &hits);
    else if (tallies->optimal_limit > 0)
        count_hits_by_sweep(tallies->log, EVICT_NEEDED_LAST, tallies->optimal_limit, tallies->first_counted, &hits);
    while (arrlen(hits) > 1 && arrlast(hits) == 0)
        (void)arrpop(hits);
    for (size_t depth = 1; depth < arrlenu(hits); depth++)
        hits[depth] += hits[depth - 1];
    tallies->hits[tally] = hits;
}

uint64_t curve_at(CurveSeries series, size_t pool) {
    return series.values[MIN(pool, series.last)];
}

static CurveSeries series_of_size(size_t last) {
    return (CurveSeries){NEW_ARRAY(uint64_t, last + 1), last};
}

static CurveSeries hits_of(const Tallies *tallies, size_t tally) {
    return (CurveSeries){tallies->hits[tally], arrlenu(tallies->hits[tally]) - 1};
}

static void measure_demand(Curve *curve, Tallies *tallies, uint64_t warmup) {
    const LoggedFrame *frames = tallies->log->frames;
    size_t frame_count = arrlenu(frames);
    uint64_t *frames_by_size = NULL;
    counts_reach(&frames_by_size, 0);
    for (size_t index = 0; index < frame_count; index++) {
        size_t size = frames[index].end - frames[index].first;
        uint64_t elapsed = (uint64_t)(frames[index].number - frames[0].number);
        tallies->largest_frame = MAX(tallies->largest_frame, size);
        if (elapsed < warmup) {
            tallies->first_counted++;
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
    Tallies tallies = {.log = log,
                       .optimal_limit = MIN(options.optimal_limit, hmlenu(log->latest) + arrlenu(log->drops))};
    measure_demand(&curve, &tallies, options.warmup);
    parallel_for(TALLY_COUNT, run_tally, &tallies);
    CurveSeries optimal = hits_of(&tallies, TALLY_OPTIMAL);
    curve.optimal = new_pages(&curve, optimal, tallies.largest_frame, optimal);
    curve.lru = new_pages(&curve, hits_of(&tallies, TALLY_LRU_OVERFLOWING), tallies.largest_frame,
                          hits_of(&tallies, TALLY_LRU));
    for (size_t tally = 0; tally < TALLY_COUNT; tally++)
        arrfree(tallies.hits[tally]);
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
