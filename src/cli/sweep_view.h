// The ranked tables that `sweep` and `join` print.
#pragma once

#include "run/sweep/results.h"

// The tables, or with `json` the index. Failed runs are named on standard error.
void sweep_results_print(const SweepResults *results, bool json);
