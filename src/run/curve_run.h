// Gathers the page requests that a curve is computed from.
#pragma once

#include "analysis/curve_result.h"
#include "run/session.h"

typedef struct {
    Session session;
    RequestLog *log;
    uint64_t *ids; // stb_ds; of the frame being logged
    CurveResult result;
} CurveRun;

// Either fills the log, and notes in the result what it holds for. Reading a requests file needs only the session's
// options; replaying opens the session.
bool curve_run_read(CurveRun *run, const char *path, Error *error);
bool curve_run_replay(CurveRun *run, Error *error);
void curve_run_free(CurveRun *run);
