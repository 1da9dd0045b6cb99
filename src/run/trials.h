// Measures what each suggestion of an explain run would change, by replaying the trace with it applied.
#pragma once

#include "run/explain_run.h"

// Fills in `trial` and `tried` of the run's advice. The session needs session_keep_trace().
void trials_run(ExplainRun *run);
