// Runs traces under every configuration of a grid into a folder, and reuses what is there while it still holds.
#pragma once

#include "run/sweep/grid.h"
#include "run/sweep/runner.h"
#include "run/sweep/shards.h"

typedef struct {
    const PlaybackOptions *traces; // each must bear being opened again and again
    size_t trace_count;
    const SettingLayers *layers;
    const SettingGrid *grid;
    const char *baseline; // as for baseline_parse(), or NULL
    Shard shard;
    const char *folder;
    void *context;
    // `done` counts runs, and parts of those under way.
    void (*on_progress)(void *context, double done, size_t total);
} SweepPlan;

// Sets the runner's observer. Runs that fail do not fail this: see sweep_results_check(). Free the results whether or
// not this fails.
bool sweep_run(const SweepPlan *plan, Runner *runner, SweepResults *results, Error *error);
