// The statistics of a run's counters.
#pragma once

#include "base/error.h"
#include "base/json_writer.h"
#include "stats/counters.h"
#include "stats/distribution.h"
#include "stats/pressure.h"
#include "stats/setup.h"

typedef enum {
    STATISTIC_TOTAL,
    STATISTIC_MEAN,
    STATISTIC_P95,
    STATISTIC_P99,
    STATISTIC_MAX,
    STATISTIC_COUNT
} Statistic;

extern const char *const statistic_names[STATISTIC_COUNT];

// Plain data. Values have their counter's scale taken out.
typedef struct {
    CounterSet set;
    bool complete;
    bool whole_trace;         // the trace ended before any limit on frames did
    RunSetup setup;           // as of the last frame
    uint64_t frames;          // all of them
    uint64_t measured_frames; // those after the warm-up, which the rest describes
    uint64_t trace_hash, geometry_hash;
    double values[STATISTIC_COUNT][COUNTER_COUNT];
    int64_t max_frame[COUNTER_COUNT]; // the first frame with the maximum
    uint64_t nonzero_frames[COUNTER_COUNT];
    Pressure pressure; // where the set does not give it, that of the frames which the run itself measured
} Summary;

// Start with {.warmup = N}.
typedef struct {
    uint64_t warmup;
    Summary summary;
    Distribution distributions[COUNTER_COUNT];
} SummaryBuilder;

// False for a frame of the warm-up.
bool summary_add(SummaryBuilder *builder, const FrameStats *frame);
// Releases the builder. The caller fills in `complete`, `whole_trace`, `setup` and the hashes.
Summary summary_finish(SummaryBuilder *builder, const CounterSet *set);
// From the values, whether or not the set has their counters.
Pressure summary_pressure(const Summary *summary);

// Writes the summary record's members into an open object, so that the caller can add its own.
void summary_write_members(const Summary *summary, JsonWriter *json);
// An object shaped like a frame's counters.
void counters_write_json(const CounterSet *set, const double values[COUNTER_COUNT], JsonWriter *json, const char *key);

// One statistic of one counter, such as pages.new.p95.
typedef struct {
    CounterId counter;
    Statistic statistic;
} Measure;

// Reads the first `length` bytes of `text`; blanks around the name are fine.
bool measure_parse(const char *text, size_t length, Measure *measure, Error *error);
// Fails unless the set has the measure's counter, and says how to get it.
bool measure_require(Measure measure, const CounterSet *set, Error *error);

static inline double summary_value(const Summary *summary, Measure measure) {
    return summary->values[measure.statistic][measure.counter];
}

// 100 times error.wrong over error.pairs, and 0 without pairs.
double error_percent_of(const double counts[COUNTER_COUNT]);
// Of the totals. NaN unless the set has both counters.
double summary_error_percent(const Summary *summary);

// NaN for a counter outside the set.
double summary_recorded(const Summary *summary, Statistic statistic, CounterId id);
