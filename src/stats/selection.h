// Which frames of a run a command looks at.
#pragma once

#include "base/error.h"
#include "stats/counters.h"

typedef struct {
    int64_t first, last; // frame numbers, both included
    const char *mark;    // NULL for any
    uint64_t warmup;     // counted from the start of the run, whatever the range
} Selection;

// Reads FIRST:LAST, where either may be left out, or one frame's number. NULL is every frame.
bool selection_set_range(Selection *selection, const char *range, Error *error);
// Judges by range and mark, not by the warm-up.
bool selection_covers(const Selection *selection, const FrameStats *frame);
