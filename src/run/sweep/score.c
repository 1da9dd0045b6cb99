#include "run/sweep/score.h"

#include "base/maths.h"
#include "settings/pool_memory.h"

static void add_to_mean(double *mean, double value, size_t count) {
    *mean += (value - *mean) / (double)count;
}

void score_add(Score *score, const Summary *summary, double setting_bias) {
    const double *mean = summary->values[STATISTIC_MEAN], *max = summary->values[STATISTIC_MAX];
    size_t count = ++score->traces;
    add_to_mean(&score->cost, mean[COUNTER_WORK_COST], count);
    add_to_mean(&score->time, mean[COUNTER_TIME_SHADOW_MS], count);
    add_to_mean(&score->new_pages, mean[COUNTER_PAGES_NEW], count);
    add_to_mean(&score->churn, mean[COUNTER_LRU_CHURN], count);
    add_to_mean(&score->overflow, mean[COUNTER_PAGES_OVERFLOW], count);
    add_to_mean(&score->deferred, mean[COUNTER_PAGES_DEFERRED], count);
    add_to_mean(&score->dynamic_bias, mean[COUNTER_RESOLUTION_GLOBAL_BIAS], count);
    add_to_mean(&score->setting_bias, setting_bias, count);
    add_to_mean(&score->stale_pixels, mean[COUNTER_STALE_PIXELS], count);
    score->worst_cost = MAX(score->worst_cost, max[COUNTER_WORK_COST]);
    score->worst_time = MAX(score->worst_time, max[COUNTER_TIME_SHADOW_MS]);
    score->has_time = summary->set.has[COUNTER_TIME_SHADOW_MS];
    score->pool = MAX(score->pool, max[COUNTER_PAGES_POOL]);
    score->has_staleness = summary->set.has[COUNTER_STALE_PIXELS];
}

void score_write_members(const Score *score, JsonWriter *json) {
    json_write_number(json, "cost", score->cost);
    json_write_number(json, "worst_cost", score->worst_cost);
    if (score->has_time) {
        json_write_number(json, "shadow_ms", score->time);
        json_write_number(json, "worst_shadow_ms", score->worst_time);
    }
    json_write_number(json, "new", score->new_pages);
    json_write_number(json, "churn", score->churn);
    json_write_number(json, "overflow", score->overflow);
    json_write_number(json, "deferred", score->deferred);
    json_write_number(json, "pool", score->pool);
    json_write_number(json, "mib", pool_mebibytes(score->pool));
    json_write_number(json, "dynamic_bias", score->dynamic_bias);
    json_write_number(json, "setting_bias", score->setting_bias);
    json_write_number(json, "stale_pixels", score->has_staleness ? score->stale_pixels : NAN);
}
