// What a replay of the trace adds to a run's report: findings, culprits and pictures of the worst frames.
#pragma once

#include "report/page.h"
#include "report/timeline.h"
#include "run/session.h"

typedef struct {
    Session *session; // not yet open
    bool tries_advice, counts_error;
    size_t picture_count;
} TraceReplay;

// Replays under the run's own settings and resolution, unless the options say otherwise. A timeline that was not
// read from a file is filled from the replay.
bool trace_replay_write(Page *page, Timeline *timeline, TraceReplay trace, Error *error);
