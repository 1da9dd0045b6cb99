// Replays a trace to say why its pages are redrawn, and what to change.
#pragma once

#include "analysis/explain/advice.h"
#include "run/session.h"
#include "stats/cost_model.h"

// Start with {.explanation.selection = ...}.
typedef struct {
    Explanation explanation;
    Advice *advice;       // stb_ds array
    StatsParts parts;     // optional: `shading` and `error`
    CostModel cost_model; // optional
    Observer also;        // optional: gets every frame too, but those before the selection only lead in to it
    Session *session;
    bool complete; // not interrupted
} ExplainRun;

// Opens the session and plays it. The session must outlive the run.
bool explain_run(ExplainRun *run, Session *session, Error *error);
void explain_run_free(ExplainRun *run);
