// Searches for the best settings within a memory budget.
#pragma once

#include "run/sweep/runner.h"
#include "run/sweep/score.h"
#include "settings/unreal_config.h"
#include "stats/budget.h"

typedef struct {
    const PlaybackOptions *traces;
    size_t trace_count;
    const SettingLayers *layers; // where the search starts; it leaves alone what --set fixes, except the pool
    const char *policies;        // "a,b,c" to try those eviction policies too, or NULL
    uint32_t largest_pool;
    // These three count only if the runner measures the error. Limits hold on each trace.
    double max_error; // in percent; NaN for the start's own, or with a budget on cost for none
    Budgets budgets;
    bool engine_only; // try no shipped policy
    void *context;
    void (*on_progress)(void *context, size_t trials, double share);
} TunePlan;

typedef struct {
    double stale_pixels, error; // a total, and a percentage
} TraceQuality;

typedef struct {
    cJSON *settings; // what it changes
    bool measured, verified, failed;
    Score score;
    TraceQuality *qualities; // for each trace
    RunSetup setup;          // of the first trace
    // The most on any trace.
    double peak_requests;
    double invalidated; // pages a frame
    double load;        // the share that it takes of a budget on cost
    double overrun;     // by which it misses any budget, as a share; 0 if it meets all
} Trial;

// The arrays are stb_ds's, and the other pointers point into `trials`.
typedef struct {
    Trial **trials;
    const Trial *start, *best;
    const Trial **front; // by falling cost
} Tuning;

// Without the error it gives up no quality (lossless.h), and with it as much as the plan allows (tradeoff.h).
// Fails as a check when nothing will do. Free the result whether or not this fails.
bool tune(const TunePlan *plan, Runner *runner, Tuning *tuning, Error *error);
void tuning_free(Tuning *tuning);
// Its pool and its changes, as unreal_config_block() writes them.
ConfigBlock trial_config_block(const Trial *trial, const SettingLayers *layers, const char *device_profile);
