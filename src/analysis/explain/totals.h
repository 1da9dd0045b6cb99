// The counters of the frames that are explained, summed.
#pragma once

#include "stats/selection.h"

typedef struct {
    uint64_t frames;
    int64_t first_frame, last_frame;
    uint64_t counters[COUNTER_COUNT];
    uint64_t overflow_frames, biased_frames;
    uint64_t overflow_demand; // the requests of the frames that overflowed
    uint64_t peak_requested, largest_pool;
    int64_t peak_frame;
    double peak_bias;
    double full_demand; // the peak that requests would reach without dynamic resolution, estimated
    bool timed;         // by a cost model
    bool has_error;     // its counters were counted
} Totals;

// `frames_seen` counts every frame, for the warm-up. Returns whether the frame is selected.
bool totals_add(Totals *totals, const Selection *selection, uint64_t *frames_seen, const FrameStats *frame);
uint64_t totals_redrawn(const Totals *totals);
uint64_t totals_triangles(const Totals *totals);
double totals_ms_per_frame(const Totals *totals);
double totals_error_percent(const Totals *totals);
