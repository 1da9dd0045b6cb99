// What a configuration costs and what it gives up, on one trace or on several.
#pragma once

#include "stats/summary.h"

// Means are per frame, and each trace counts the same whatever its length. A figure that the runs did not record
// is NaN. Start with {0}.
typedef struct {
    size_t traces;
    CounterId work_counter;  // from counter_set_work()
    double work;             // its mean
    double cost, worst_cost; // work.cost
    double time, worst_time; // time.shadow_ms
    double new_pages, churn, overflow, deferred;
    double pool;         // the largest
    double dynamic_bias; // resolution.global_bias
    double setting_bias; // the mean of the four ResolutionLodBias settings, and r.ScreenPercentage in levels
    double stale_pixels;
    bool has_staleness, has_time;
} Score;

void score_add(Score *score, const Summary *summary, double setting_bias);
// What rankings and searches lower: the time if there is a cost model, or else work.cost or what stands for it.
static inline double score_work(const Score *score) {
    return score->work;
}

void score_write_members(const Score *score, JsonWriter *json);
