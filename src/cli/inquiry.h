// Replays a trace to explain it, and again for each suggestion that is tried.
#pragma once

#include "analysis/explain/advice.h"
#include "cli/session.h"

// Start with {.explanation.selection = ...}.
typedef struct {
    Explanation explanation;
    Advice *advice; // stb_ds array
    Observer also;  // optional: gets every frame of the first replay
    Session *session;
    bool complete;
} Inquiry;

// The session is prepared, and not yet open.
bool inquiry_run(Inquiry *inquiry, Session *session, Error *error);
// The trace must not be a pipe: see pipe_copy_make().
void inquiry_try_advice(Inquiry *inquiry);
void inquiry_free(Inquiry *inquiry);
