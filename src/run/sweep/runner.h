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
    // The runner's.
    Future *future; // if it was found before the job's replay
} Job;

typedef struct {
    void *context;
    // `share` is that of the trace that `jobs` jobs have replayed together, or negative when it is unknown.
    void (*on_progress)(void *context, size_t jobs, double share);
    // Once for each job that completes or fails.
    void (*on_done)(void *context, Job *job);
    // Optional, and before that, for each job whose stats file is complete: on any thread, and for several at once. It
    // may fail the job. `inputs` is an stb_ds array: the files that its replay read.
    void (*on_written)(void *context, Job *job, const WrittenStats *written, char *const *inputs);
} JobObserver;

typedef struct {
    const char *device;
    uint64_t memory_limit; // in bytes; 0 takes a share of the device's
    uint64_t frame_limit, warmup;
    bool hardware_raster;
    StatsParts parts;
    CostModel cost_model; // for the jobs' summaries
    JobObserver observer;
    bool revisits_traces; // later runner_run() calls take the same traces, so their truth is kept until the end
    // Its own.
    Gpu *gpu;
    struct KeptTruth **truths; // stb_ds array
    uint64_t replays;
} Runner;

// Opens the device unless it is open and sound.
bool runner_open(Runner *runner, Error *error);
void runner_close(Runner *runner);
// Fails only without a device, or when it is lost. Then, and after an interrupt, some jobs are neither complete nor
// failed. A trace is known by the address of its options, and its truth is traced once.
bool runner_run(Runner *runner, const PlaybackOptions *trace, Job *jobs, size_t count, Error *error);
