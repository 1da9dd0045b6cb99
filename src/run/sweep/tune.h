// Searches the engine's settings for the least score_work() within a memory budget, without overflow, loss of
// resolution or added staleness. It changes one setting at a time at the largest pool, then shrinks the pool.
#pragma once

#include "run/sweep/grid.h"
#include "run/sweep/runner.h"
#include "run/sweep/score.h"

typedef struct {
    const PlaybackOptions *traces;
    size_t trace_count;
    const SettingLayers *layers; // where the search starts; it leaves alone what --set fixes, except the pool
    const char *policies;        // "a,b,c" to try those too, or NULL
    uint32_t largest_pool;
    void *context;
    void (*on_progress)(void *context, size_t trials, double share);
} TunePlan;

typedef struct {
    cJSON *settings; // what it changes
    Score score;
    RunSetup setup; // of the first trace
    double peak_requests;
    double *stale_pixels; // for each trace; NULL until it has been verified
} Trial;

// The arrays are stb_ds's, and the other pointers point into `trials`.
typedef struct {
    Trial **trials;
    const Trial *start, *best;
    const Trial **front; // by rising pool and falling cost
} Tuning;

// Fails as a check when no pool within the budget will do. Free the result whether or not this fails.
bool tune(const TunePlan *plan, Runner *runner, Tuning *tuning, Error *error);
void tuning_free(Tuning *tuning);
