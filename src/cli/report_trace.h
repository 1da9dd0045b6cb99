// What a replay of the trace adds to a run's report: findings, culprits and pictures of the worst frames.
#pragma once

#include "cli/command.h"
#include "report/page.h"
#include "report/timeline.h"

// Replays under the run's own settings and resolution, unless the options say otherwise. A timeline that was not
// read from a file is filled from the replay.
bool report_trace(Page *page, Timeline *timeline, const char *trace, const Arguments *arguments, Error *error);
