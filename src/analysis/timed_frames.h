// A run's counters, lined up with the times that a capture has for the same frames.
#pragma once

#include "analysis/least_squares.h"
#include "stats/frame_table.h"

typedef struct {
    double x[MAX_TERMS]; // 1 for the constant, then the run's counters in the order of their ids
    double time;         // ms
    bool is_hitch;
} TimedFrame;

typedef struct {
    TimedFrame *frames; // stb_ds: without the hitches
    size_t hitches;
    int lag;
    bool lag_found; // or else it is 0
} TimedFrames;

// The run has `terms` - 1 counters.
TimedFrames timed_frames_line_up(const FrameTable *run, const FrameTable *capture, size_t terms);
