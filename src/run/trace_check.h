// Reads a trace to its end without a GPU, to find any fault that a replay would.
#pragma once

#include "scene/playback.h"
#include "scene/totals.h"

// `totals` may be NULL.
bool check_trace(Playback *playback, TraceTotals *totals, Error *error);
