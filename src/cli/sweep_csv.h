// A sweep's rankings as one table: the rows over all traces, which have no trace, and then those of each.
#pragma once

#include "run/sweep/results.h"

void sweep_csv_write(const SweepResults *results, FILE *stream);
