// What a configuration costs and what it gives up, on one trace or on several.
#pragma once

#include "stats/summary.h"

// What a run's settings give up that only the error would show.
typedef struct {
    double bias;      // the mean of the four ResolutionLodBias settings, and r.ScreenPercentage in levels
    bool blurs, lags; // its resolution policy, or its light policy, is not the engine's
} Concessions;

// Means are per frame, and each trace counts the same whatever its length. A figure that the runs did not record
// is NaN. Start with {0}.
typedef struct {
    size_t traces;
    CounterId work_counter;            // from counter_set_work()
    double work;                       // its mean
    double cost, p99_cost, worst_cost; // work.cost
    double time, p99_time, worst_time; // time.shadow_ms
    double new_pages, churn, overflow, deferred;
    double pool;         // the largest
    double dynamic_bias; // resolution.global_bias
    Concessions conceded;
    double stale_pixels;
    double error, worst_error; // in percent of the pairs; the second is the worst trace's
    bool has_staleness, has_time, has_error;
} Score;

void score_add(Score *score, const Summary *summary, Concessions conceded);
// What rankings and searches lower: the time if there is a cost model, or else work.cost or what stands for it.
static inline double score_work(const Score *score) {
    return score->work;
}

// Whether `a` is no worse than `b` in work, error and memory, and better in one of them.
bool score_beats(const Score *a, const Score *b);

typedef struct {
    const char *key;
    double value;
} Figure;

// What JSON and CSV tell of a score, as an stb_ds array.
Figure *score_figures(const Score *score);
void score_write_members(const Score *score, JsonWriter *json);
