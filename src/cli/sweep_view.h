// The ranked tables that `sweep` and `join` print.
#pragma once

#include "cli/table.h"
#include "sweep/results.h"
#include "sweep/score.h"

// The tables, or with `json` the index. Failed runs are named on standard error.
void sweep_results_print(const SweepResults *results, bool json);

// A column for each varied setting.
void add_setting_headings(Table *table, const cJSON *settings);
void add_setting_cells(Table *table, const cJSON *settings);
