// Whether a run's pool was large enough. A pool that is too small lowers most counters, so a run that leaves out the
// counters which would show it still keeps this much of them.
#pragma once

#include "base/json_writer.h"
#include "stats/counters.h"

#include <cjson/cJSON.h>

enum { PRESSURE_COUNTERS = 4 };
// What it is made from.
extern const CounterId pressure_counters[PRESSURE_COUNTERS];

typedef struct {
    uint64_t frames; // those in which it was not 0
    int64_t worst_frame;
    double total, max;
} Shortfall;

// Zeroed, it is unknown.
typedef struct {
    uint64_t frames;            // that it describes
    double pool, peak_requests; // the maxima
    Shortfall overflow, bias;
} Pressure;

bool pressure_follows_from(const CounterSet *set);
// These write and read the member `pool_pressure` of a summary record.
void pressure_write_member(const Pressure *pressure, JsonWriter *json);
Pressure pressure_read_member(const cJSON *record);
