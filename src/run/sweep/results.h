// The runs of a sweep and their ranking, as index.json holds them.
#pragma once

#include "run/sweep/score.h"
#include "stats/cost_model.h"
#include "stats/writer.h"

#include <cjson/cJSON.h>

#define SWEEP_FORMAT "vsmsim-sweep"
#define INDEX_NAME "index.json"

typedef struct {
    size_t number; // in the whole sweep: traces in order, and for each its configurations
    char *trace;
    cJSON *settings; // the varied ones
    char *stats;     // below the sweep's folder; NULL unless the run is complete
    Error error;     // its status is STATUS_OK unless the run failed
    bool reused;
    uint64_t stats_hash;
    Summary summary;
    Concessions conceded;
} SweepRun;

typedef struct {
    uint64_t id; // equal for the shards of one sweep
    uint64_t warmup;
    size_t trace_count, configuration_count;
    cJSON *baseline; // see baseline.h; NULL if none was named
    SweepRun *runs;  // stb_ds, by number; a shard has only its own
} SweepResults;

void sweep_run_free(SweepRun *run);
void sweep_results_free(SweepResults *results);
// Fills in the run's summary and concessions from its stats file, which must be complete and have the run's hash, if it
// has one. Otherwise the run is left without stats.
bool sweep_run_load(SweepRun *run, const char *folder, uint64_t warmup, Error *error);
// Fills in the same, and the hash, from what the writer of that file left.
void sweep_run_adopt(SweepRun *run, const Summary *summary, const WrittenStats *written);

// Every setting that some run varies, as an stb_ds array of pointers into the runs.
const char **sweep_results_varied(const SweepResults *results);
// Whether the run is the first that the results have of its trace.
bool sweep_run_starts_trace(const SweepResults *results, const SweepRun *run);

// Gives the loaded runs their time. An index is to be saved before this, so that it holds none.
bool sweep_results_add_time(SweepResults *results, const char *folder, const CostModel *model, Error *error);

// Fails with the worst status among the failed runs, if there are any.
bool sweep_results_check(const SweepResults *results, Error *error);

void sweep_results_write(const SweepResults *results, JsonWriter *json);
bool sweep_results_save(const SweepResults *results, const char *folder, const char *name, Error *error);
// Leaves the summaries to sweep_run_load(). Free the results whether or not this fails.
bool sweep_results_read(SweepResults *results, const char *path, Error *error);
