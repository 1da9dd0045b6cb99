#include "run/sweep/baseline.h"

#include "analysis/diff.h"
#include "base/memory.h"
#include "base/text.h"
#include "run/sweep/grid.h"

#include <math.h>
#include <string.h>

cJSON *baseline_parse(const char *text, Error *error) {
    SettingGrid grid = {0};
    char *copy = copy_text(text);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        const char *pair = strsep(&rest, ",");
        ok = strchr(pair, '=') ? grid_add_axis(&grid, pair, error)
                               : fail_input(error, "'%s' is not NAME=VALUE, such as sim.Policy=lru", pair);
    }
    cJSON *baseline = ok || fail_within(error, "--baseline") ? grid_configuration(&grid, 0) : NULL;
    grid_free(&grid);
    free(copy);
    return baseline;
}

// In the settings that both have, since a policy lacks the parameters of others. It passes over those in `except`.
static bool agree(const cJSON *a, const cJSON *b, const cJSON *except) {
    for (const cJSON *item = a->child; item; item = item->next) {
        const cJSON *other = cJSON_GetObjectItem(b, item->string);
        if (other && !cJSON_Compare(item, other, true) && !cJSON_HasObjectItem(except, item->string))
            return false;
    }
    return true;
}

static bool is_candidate(const cJSON *baseline, const cJSON *configuration) {
    bool shares = false;
    for (const cJSON *item = baseline->child; item; item = item->next)
        shares |= cJSON_HasObjectItem(configuration, item->string);
    return shares && agree(baseline, configuration, NULL);
}

bool baseline_check(const cJSON *baseline, cJSON *const *configurations, Error *error) {
    size_t count = arrlenu(configurations), at = 0;
    for (const cJSON *item = baseline->child; item; item = item->next) {
        for (at = 0; at < count && !cJSON_HasObjectItem(configurations[at], item->string);)
            at++;
        if (at == count)
            return fail_input(error, "--baseline: the sweep does not vary %s", item->string);
    }
    for (at = 0; at < count && !is_candidate(baseline, configurations[at]);)
        at++;
    return at < count || fail_input(error, "--baseline: no configuration of the sweep has these values");
}

bool sweep_results_set_baseline(SweepResults *results, const char *text, Error *error) {
    if (!text)
        return true;
    cJSON **configurations = NULL;
    for (size_t i = 0; i < arrlenu(results->runs); i++)
        arrput(configurations, results->runs[i].settings);
    cJSON_Delete(results->baseline);
    results->baseline = baseline_parse(text, error);
    bool ok = results->baseline && baseline_check(results->baseline, configurations, error);
    arrfree(configurations);
    return ok;
}

// Until spread_finish(), `deviation` is Welford's sum of squares.
static void spread_add(Spread *spread, double value) {
    if (!isfinite(value))
        return;
    double step = value - spread->mean;
    spread->mean += step / (double)++spread->traces;
    spread->deviation += step * (value - spread->mean);
    spread->least = spread->traces == 1 ? value : fmin(spread->least, value);
    spread->most = spread->traces == 1 ? value : fmax(spread->most, value);
}

static void spread_finish(Spread *spread) {
    spread->deviation = spread->traces > 1 ? sqrt(spread->deviation / (double)(spread->traces - 1)) : NAN;
    if (spread->traces == 0)
        spread->mean = spread->least = spread->most = NAN;
}

static void add_change(BaselineChange *change, const Summary *before, const Summary *after) {
    CounterId work = counter_set_work(&after->set);
    spread_add(&change->work, percent_change(summary_recorded(before, STATISTIC_MEAN, work),
                                             summary_recorded(after, STATISTIC_MEAN, work)));
    spread_add(&change->error, summary_error_percent(after) - summary_error_percent(before));
}

// Those that can be a baseline, by number, as an stb_ds array.
static size_t *find_candidates(const SweepResults *results, const cJSON *const *settings) {
    size_t *candidates = NULL;
    for (size_t i = 0; i < results->configuration_count; i++)
        if (settings[i] && (results->baseline ? is_candidate(results->baseline, settings[i])
                                              : !candidates && results->trace_count > 1))
            arrput(candidates, i);
    return candidates;
}

BaselineChange *changes_find(const SweepResults *results, size_t first, size_t end) {
    size_t count = results->configuration_count;
    const cJSON **settings = NEW_ARRAY(const cJSON *, count);
    const Summary **summaries = NEW_ARRAY(const Summary *, end - first);
    for (const SweepRun *run = results->runs; run < arrend(results->runs); run++) {
        if (run->stats)
            settings[run->number % count] = run->settings;
        if (run->stats && run->number >= first && run->number < end)
            summaries[run->number - first] = &run->summary;
    }
    size_t *candidates = find_candidates(results, settings);
    BaselineChange *changes = NEW_ARRAY(BaselineChange, count);
    for (size_t i = 0; i < count; i++) {
        for (size_t c = 0; settings[i] && !changes[i].baseline && c < arrlenu(candidates); c++) {
            if (results->baseline && !agree(settings[i], settings[candidates[c]], results->baseline))
                continue;
            changes[i].baseline = settings[candidates[c]];
            for (const Summary **trace = summaries; trace < summaries + (end - first); trace += count)
                if (trace[i] && trace[candidates[c]])
                    add_change(&changes[i], trace[candidates[c]], trace[i]);
        }
        spread_finish(&changes[i].work);
        spread_finish(&changes[i].error);
    }
    arrfree(candidates);
    free(summaries);
    free(settings);
    return changes;
}

static void write_spread(const Spread *spread, JsonWriter *json, const char *key) {
    json_begin_object(json, key);
    json_write_integer(json, "traces", (int64_t)spread->traces);
    json_write_number(json, "mean", spread->mean);
    json_write_number(json, "deviation", spread->deviation);
    json_write_number(json, "min", spread->least);
    json_write_number(json, "max", spread->most);
    json_end_object(json);
}

void change_write_json(const BaselineChange *change, JsonWriter *json, const char *key) {
    if (!change->baseline) {
        json_write_raw(json, key, "null");
        return;
    }
    json_begin_object(json, key);
    configuration_write_json(change->baseline, json, "baseline");
    write_spread(&change->work, json, "work_percent");
    if (change->error.traces)
        write_spread(&change->error, json, "error_points");
    json_end_object(json);
}
