// The rankings that `sweep` and `join` print.
#pragma once

#include "cli/command.h"
#include "run/sweep/results.h"

// A row of an option table.
#define BASELINE_OPTION \
    { \
        "baseline", OPTION_TEXT, "NAME=VALUE,...", \
            .help = "Give each configuration's change against the one with these values; default: the first, over " \
                    "several traces" \
    }
// That and --csv.
extern const Option ranking_options[];

bool ranking_options_check(const Arguments *arguments, Error *error);
// The tables, CSV or the index, as the options say. Failed runs are named on standard error.
void sweep_results_print(const SweepResults *results, const Arguments *arguments);
