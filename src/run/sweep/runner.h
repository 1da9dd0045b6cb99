// Replays a trace under any number of configurations, in as few replays as the device's memory and the camera pass
// allow. A configuration that fails does not take the others with it.
#pragma once

#include "run/replay.h"
#include "stats/cost_model.h"

typedef struct {
    SettingLayers layers;
    const char *stats_path; // NULL for a summary alone
    void *context;          // the caller's
    // The results.
    Summary summary;
    Error error; // its status is STATUS_OK unless the job failed
} Job;

typedef struct {
    void *context;
    // `share` is that of the trace that `jobs` jobs have replayed together, or negative when it is unknown.
    void (*on_progress)(void *context, size_t jobs, double share);
    // Once for each job that completes or fails. `inputs` is an stb_ds array: the files that its replay read.
    void (*on_done)(void *context, Job *job, char *const *inputs);
} JobObserver;

typedef struct {
    const char *device;
    uint64_t memory_limit; // in bytes; 0 takes a share of the device's
    uint64_t frame_limit, warmup;
    bool hardware_raster;
    StatsParts parts;
    CostModel cost_model; // for the jobs' summaries
    JobObserver observer;
    // Its own.
    Gpu *gpu;
    uint64_t replays;
} Runner;

// Opens the device unless it is open and sound.
bool runner_open(Runner *runner, Error *error);
void runner_close(Runner *runner);
// Fails only without a device, or when it is lost. Then, and after an interrupt, some jobs are neither complete nor
// failed.
bool runner_run(Runner *runner, const PlaybackOptions *trace, Job *jobs, size_t count, Error *error);
