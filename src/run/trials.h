// Measures what each suggestion of an explain run would change, by replaying the trace with it applied.
#pragma once

#include "run/explain_run.h"

// Tries the cures of the run's advice, and orders both by what they saved. The session needs session_keep_trace().
void trials_run(ExplainRun *run);
