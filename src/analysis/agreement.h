// How well a run's counters follow a capture's. The engine reads some back from the GPU, so each has a lag of its own.
#pragma once

#include "analysis/lag.h"
#include "stats/frame_table.h"

typedef struct {
    CounterId counter;
    int lag;        // frames by which the capture is late
    bool lag_found; // or else it is the usual one
    uint64_t frames;
    double run_mean, capture_mean;
    double correlation; // NaN if either side is constant
} Agreement;

// An stb_ds array, with an entry for each counter that both have.
Agreement *agreements_find(const FrameTable *run, const FrameTable *capture);
// The lag that was found most often, or NO_LAG.
int agreements_usual_lag(const Agreement *agreements);
// A clause for people. The caller frees it.
char *agreements_describe_lag(const Agreement *agreements);
// What the capture has for the run's frame. False if it lacks any of the counters.
bool agreements_captured_frame(const Agreement *agreements, const FrameTable *capture, int64_t number,
                               FrameStats *frame);
