#include "stats/summary.h"

#include "base/memory.h"
#include "base/text.h"

#include <math.h>
#include <string.h>

const char *const statistic_names[STATISTIC_COUNT] = {"total", "mean", "p95", "p99", "max"};

bool summary_add(SummaryBuilder *builder, const FrameStats *frame) {
    Summary *summary = &builder->summary;
    if (summary->frames++ < builder->warmup)
        return false;
    bool first = summary->measured_frames++ == 0;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        uint64_t value = frame->counters[id];
        if (first || value > builder->distributions[id].max)
            summary->max_frame[id] = frame->frame;
        summary->values[STATISTIC_TOTAL][id] += (double)value;
        summary->nonzero_frames[id] += value != 0;
        distribution_add(&builder->distributions[id], value);
    }
    return true;
}

static Shortfall shortfall_of(const Summary *summary, CounterId id) {
    return (Shortfall){summary->nonzero_frames[id], summary->max_frame[id], summary->values[STATISTIC_TOTAL][id],
                       summary->values[STATISTIC_MAX][id]};
}

Pressure summary_pressure(const Summary *summary) {
    const double *max = summary->values[STATISTIC_MAX];
    return (Pressure){summary->measured_frames, max[COUNTER_PAGES_POOL], max[COUNTER_PAGES_REQUESTED],
                      shortfall_of(summary, COUNTER_PAGES_OVERFLOW),
                      shortfall_of(summary, COUNTER_RESOLUTION_GLOBAL_BIAS)};
}

double summary_recorded(const Summary *summary, Statistic statistic, CounterId id) {
    return id < COUNTER_COUNT && summary->set.has[id] ? summary->values[statistic][id] : NAN;
}

double error_percent_of(const double counts[COUNTER_COUNT]) {
    return counts[COUNTER_ERROR_PAIRS] > 0 ? 100 * counts[COUNTER_ERROR_WRONG] / counts[COUNTER_ERROR_PAIRS] : 0;
}

double summary_error_percent(const Summary *summary) {
    bool recorded = summary->set.has[COUNTER_ERROR_PAIRS] && summary->set.has[COUNTER_ERROR_WRONG];
    return recorded ? error_percent_of(summary->values[STATISTIC_TOTAL]) : NAN;
}

Summary summary_finish(SummaryBuilder *builder, const CounterSet *set) {
    Summary summary = builder->summary;
    summary.set = *set;
    for (CounterId id = 0; summary.measured_frames > 0 && id < COUNTER_COUNT; id++) {
        Distribution *distribution = &builder->distributions[id];
        summary.values[STATISTIC_MEAN][id] = summary.values[STATISTIC_TOTAL][id] / (double)summary.measured_frames;
        summary.values[STATISTIC_P95][id] = (double)distribution_percentile(distribution, 95);
        summary.values[STATISTIC_P99][id] = (double)distribution_percentile(distribution, 99);
        summary.values[STATISTIC_MAX][id] = (double)distribution->max;
        for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
            summary.values[statistic][id] /= counter_table[id].scale;
        distribution_free(distribution);
    }
    if (pressure_follows_from(set))
        summary.pressure = summary_pressure(&summary);
    return summary;
}

void counters_write_json(const CounterSet *set, const double values[COUNTER_COUNT], JsonWriter *json, const char *key) {
    json_begin_object(json, key);
    const char *group = NULL;
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        if (!set->has[id])
            continue;
        if (!group || strcmp(group, counter_table[id].group) != 0) {
            if (group)
                json_end_object(json);
            group = counter_table[id].group;
            json_begin_object(json, group);
        }
        json_write_number(json, counter_table[id].name, values[id]);
    }
    if (group)
        json_end_object(json);
    json_end_object(json);
}

void summary_write_members(const Summary *summary, JsonWriter *json) {
    json_write_text(json, "type", "summary");
    json_write_integer(json, "frames", (int64_t)summary->frames);
    json_write_integer(json, "warmup", (int64_t)(summary->frames - summary->measured_frames));
    json_write_bool(json, "complete", summary->complete);
    json_write_bool(json, "whole_trace", summary->whole_trace);
    run_setup_write_members(summary->setup, json);
    json_write_hash(json, "trace_hash", summary->trace_hash);
    json_write_hash(json, "geometry_hash", summary->geometry_hash);
    for (Statistic statistic = 0; statistic < STATISTIC_COUNT; statistic++)
        counters_write_json(&summary->set, summary->values[statistic], json, statistic_names[statistic]);
    double frames[COUNTER_COUNT];
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        frames[id] = (double)summary->max_frame[id];
    counters_write_json(&summary->set, frames, json, "max_frame");
    if (!isnan(summary_error_percent(summary)))
        json_write_number(json, "error_percent", summary_error_percent(summary));
    if (summary->pressure.frames && !pressure_follows_from(&summary->set))
        pressure_write_member(&summary->pressure, json);
}

static bool parse_name(char *name, Measure *measure, Error *error) {
    *measure = (Measure){.statistic = STATISTIC_COUNT};
    char *dot = strrchr(name, '.');
    for (Statistic statistic = 0; dot && statistic < STATISTIC_COUNT; statistic++)
        if (strcasecmp(dot + 1, statistic_names[statistic]) == 0)
            measure->statistic = statistic;
    // non_nanite.total is a counter, not a statistic.
    if (!dot || measure->statistic == STATISTIC_COUNT || counter_find(name) != COUNTER_COUNT)
        return fail_input(error, "'%s' needs a counter and then .total, .mean, .p95, .p99 or .max, as in pages.new.p95",
                          name);
    *dot = '\0';
    return counter_parse(name, &measure->counter, error);
}

bool measure_parse(const char *text, size_t length, Measure *measure, Error *error) {
    char *name = format_text("%.*s", (int)length, text);
    bool ok = parse_name(text_trim(name), measure, error);
    free(name);
    return ok;
}

bool measure_require(Measure measure, const CounterSet *set, Error *error) {
    if (set->has[measure.counter])
        return true;
    const char *name = counter_table[measure.counter].full_name;
    const char *option = counter_option(measure.counter);
    if (measure.counter == COUNTER_TIME_SHADOW_MS)
        return fail_input(error, "%s needs %s with a file from `vsmsim calibrate`", name, option);
    return option ? fail_input(error, "%s is only counted by `run %s`", name, option)
                  : fail_input(error, "%s was not recorded", name);
}
