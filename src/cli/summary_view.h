// What `run` and `show` share: the table of a summary, its warnings, and --budget.
#pragma once

#include "cli/command.h"
#include "stats/budget.h"
#include "stats/trend.h"

extern const Option budget_option[];

// Reads --budget and --warmup. Leaves nothing to free when it fails.
bool budget_options_parse(const Arguments *arguments, Budgets *budgets, Error *error);

typedef struct {
    const Trend *trend;     // optional: adds sparklines
    const Budgets *budgets; // optional: lists those that were met, since budgets_check() reports the others
    bool with_zeros;        // also list counters that stayed at 0
} SummaryView;

void summary_print(const Summary *summary, SummaryView view, FILE *stream);
// Warns of overflow, lowered resolution and an incomplete run, and says what to change.
void summary_warn(const Summary *summary);
