#include "run/sweep/score.h"

#include "base/maths.h"
#include "settings/pool_memory.h"

static void add_to_mean(double *mean, double value, size_t count) {
    *mean += (value - *mean) / (double)count;
}

static void add_to_max(double *max, double value) {
    if (!(value <= *max))
        *max = value;
}

static double mean_of(const Summary *summary, CounterId id) {
    return summary_recorded(summary, STATISTIC_MEAN, id);
}

static void add_pressure(Score *score, const Summary *summary) {
    const Pressure *pressure = &summary->pressure;
    // A warm-up may leave no frames, and then every figure is 0.
    bool known = pressure->frames || pressure_follows_from(&summary->set);
    double frames = known ? (double)MAX(pressure->frames, 1) : NAN;
    add_to_mean(&score->overflow, pressure->overflow.total / frames, score->traces);
    add_to_mean(&score->dynamic_bias, pressure->bias.total / frames, score->traces);
    add_to_max(&score->pool, known ? pressure->pool : NAN);
}

void score_add(Score *score, const Summary *summary, double setting_bias) {
    size_t count = ++score->traces;
    score->work_counter = counter_set_work(&summary->set);
    add_to_mean(&score->work, mean_of(summary, score->work_counter), count);
    add_to_mean(&score->cost, mean_of(summary, COUNTER_WORK_COST), count);
    add_to_mean(&score->time, mean_of(summary, COUNTER_TIME_SHADOW_MS), count);
    add_to_mean(&score->new_pages, mean_of(summary, COUNTER_PAGES_NEW), count);
    add_to_mean(&score->churn, mean_of(summary, COUNTER_LRU_CHURN), count);
    add_to_mean(&score->deferred, mean_of(summary, COUNTER_PAGES_DEFERRED), count);
    add_to_mean(&score->setting_bias, setting_bias, count);
    add_to_mean(&score->stale_pixels, mean_of(summary, COUNTER_STALE_PIXELS), count);
    add_to_max(&score->worst_cost, summary_recorded(summary, STATISTIC_MAX, COUNTER_WORK_COST));
    add_to_max(&score->worst_time, summary_recorded(summary, STATISTIC_MAX, COUNTER_TIME_SHADOW_MS));
    add_pressure(score, summary);
    score->has_time = summary->set.has[COUNTER_TIME_SHADOW_MS];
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
    json_write_number(json, "stale_pixels", score->stale_pixels);
}
