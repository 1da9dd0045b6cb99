// Each configuration's change against a baseline, over the traces.
//
// A baseline names values for some or all of the varied settings. A configuration is compared with the one that has
// those values and is otherwise like itself: under `sim.Policy=lru`, with lru at its own pool size.
#pragma once

#include "run/sweep/results.h"

// Of a change on each trace. Without traces the figures are NaN, and with one so is the deviation.
typedef struct {
    size_t traces;
    double mean, deviation, least, most; // the deviation is a sample's
} Spread;

typedef struct {
    const cJSON *baseline; // the settings of the configuration that it is compared with, or NULL
    Spread work;           // in percent of the baseline's; it leaves out a trace on which that rose from 0
    Spread error;          // in percentage points
} BaselineChange;

// Reads NAME=VALUE,NAME=VALUE into an object like a configuration's, which the caller deletes.
cJSON *baseline_parse(const char *text, Error *error);
// Fails unless one of the configurations, an stb_ds array, can stand for the baseline.
bool baseline_check(const cJSON *baseline, cJSON *const *configurations, Error *error);
// Reads and checks a baseline, and puts it in place of the results' own. NULL leaves that.
bool sweep_results_set_baseline(SweepResults *results, const char *text, Error *error);

// For each configuration, over the runs with numbers from `first` up to `end`. Where the results name no baseline,
// that of several traces is the first configuration, and one trace has none. The caller frees the array.
BaselineChange *changes_find(const SweepResults *results, size_t first, size_t end);
void change_write_json(const BaselineChange *change, JsonWriter *json, const char *key);
