// Reads a trace to its end without a GPU, to find any fault that a replay would.
#pragma once

#include "run/trace_names.h"
#include "scene/playback.h"
#include "scene/totals.h"

// `totals` and `names` may be NULL.
bool check_trace(Playback *playback, TraceTotals *totals, TraceNames *names, Error *error);
bool check_trace_file(const char *path, Error *error);
// For a trace that is still in memory, as if it stood at `path`.
bool check_trace_bytes(const char *path, const void *bytes, size_t size, Error *error);
