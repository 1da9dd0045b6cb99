#include "run/sweep/score.h"

#include "base/maths.h"
#include "base/memory.h"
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

void score_add(Score *score, const Summary *summary, Concessions conceded) {
    size_t count = ++score->traces;
    score->work_counter = counter_set_work(&summary->set);
    add_to_mean(&score->work, mean_of(summary, score->work_counter), count);
    add_to_mean(&score->cost, mean_of(summary, COUNTER_WORK_COST), count);
    add_to_mean(&score->time, mean_of(summary, COUNTER_TIME_SHADOW_MS), count);
    add_to_mean(&score->new_pages, mean_of(summary, COUNTER_PAGES_NEW), count);
    add_to_mean(&score->churn, mean_of(summary, COUNTER_LRU_CHURN), count);
    add_to_mean(&score->deferred, mean_of(summary, COUNTER_PAGES_DEFERRED), count);
    add_to_mean(&score->conceded.bias, conceded.bias, count);
    score->conceded.blurs |= conceded.blurs;
    score->conceded.lags |= conceded.lags;
    add_to_mean(&score->stale_pixels, mean_of(summary, COUNTER_STALE_PIXELS), count);
    add_to_mean(&score->p99_cost, summary_recorded(summary, STATISTIC_P99, COUNTER_WORK_COST), count);
    add_to_mean(&score->p99_time, summary_recorded(summary, STATISTIC_P99, COUNTER_TIME_SHADOW_MS), count);
    add_to_mean(&score->error, summary_error_percent(summary), count);
    add_to_max(&score->worst_error, summary_error_percent(summary));
    add_to_max(&score->worst_cost, summary_recorded(summary, STATISTIC_MAX, COUNTER_WORK_COST));
    add_to_max(&score->worst_time, summary_recorded(summary, STATISTIC_MAX, COUNTER_TIME_SHADOW_MS));
    add_pressure(score, summary);
    score->has_time = summary->set.has[COUNTER_TIME_SHADOW_MS];
    score->has_staleness = summary->set.has[COUNTER_STALE_PIXELS];
    score->has_error = !isnan(score->error);
}

// What was not recorded is neither better nor worse.
bool score_beats(const Score *a, const Score *b) {
    if (a->work > b->work || a->error > b->error)
        return false;
    double memory = pool_mebibytes(a->pool) - pool_mebibytes(b->pool);
    return !(memory > 0) && (a->work < b->work || a->error < b->error || memory < 0);
}

Figure *score_figures(const Score *score) {
    const struct {
        Figure figure;
        bool absent;
    } all[] = {
        {{"cost", score->cost}, false},
        {{"p99_cost", score->p99_cost}, false},
        {{"worst_cost", score->worst_cost}, false},
        {{"shadow_ms", score->time}, !score->has_time},
        {{"p99_shadow_ms", score->p99_time}, !score->has_time},
        {{"worst_shadow_ms", score->worst_time}, !score->has_time},
        {{"error_percent", score->error}, !score->has_error},
        {{"worst_error_percent", score->worst_error}, !score->has_error},
        {{"new", score->new_pages}, false},
        {{"churn", score->churn}, false},
        {{"overflow", score->overflow}, false},
        {{"deferred", score->deferred}, false},
        {{"pool", score->pool}, false},
        {{"mib", pool_mebibytes(score->pool)}, false},
        {{"dynamic_bias", score->dynamic_bias}, false},
        {{"setting_bias", score->conceded.bias}, false},
        {{"stale_pixels", score->stale_pixels}, false},
    };
    Figure *figures = NULL;
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (!all[i].absent)
            arrput(figures, all[i].figure);
    return figures;
}

void score_write_members(const Score *score, JsonWriter *json) {
    Figure *figures = score_figures(score);
    for (size_t i = 0; i < arrlenu(figures); i++)
        json_write_number(json, figures[i].key, figures[i].value);
    arrfree(figures);
}
