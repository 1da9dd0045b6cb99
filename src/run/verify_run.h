// Replays a trace, checking the invariants and the cached shadows of every frame.
#pragma once

#include "analysis/verdict.h"
#include "run/session.h"

// Opens the session and plays it. A verdict that does not pass is no failure here: see verdict_check().
bool verify_run(Session *session, Verdict *verdict, Error *error);
