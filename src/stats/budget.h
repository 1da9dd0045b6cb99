// Limits such as pages.overflow.max<=0, checked against a run.
#pragma once

#include "stats/summary.h"

typedef struct {
    const char *text;
    Measure measure;
    bool is_error_percent; // it limits error_percent_of() the totals, and the measure is error.wrong.mean
    double limit;
    bool allows_less, allows_equal, allows_more;
    double total;
    bool crossed; // for a maximum or a total: a frame took it over the limit
    int64_t crossed_at;
} Budget;

// Start with {.warmup = N}.
typedef struct {
    uint64_t warmup, frames;
    Budget *items; // stb_ds
} Budgets;

// `text` must outlive the budgets.
bool budgets_parse(Budgets *budgets, const char *text, Error *error);
// Fails for a budget on a counter outside the set.
bool budgets_require(const Budgets *budgets, const CounterSet *set, Error *error);
// Takes every frame, the warm-up too.
void budgets_add(Budgets *budgets, const FrameStats *frame);
void budgets_free(Budgets *budgets);

// An incomplete run, or one with no frame after the warm-up, meets no budget.
bool budget_is_met(const Budget *budget, const Summary *summary);
// One line with the value and the frame to look at. The caller frees it.
char *budget_describe(const Budget *budget, const Summary *summary);
// Fails with STATUS_CHECK_FAILED. The last budget that was not met is the error; any before it are printed.
bool budgets_check(const Budgets *budgets, const Summary *summary, Error *error);
// Adds a `budgets` array to an open object, if there are any.
void budgets_write_member(const Budgets *budgets, const Summary *summary, JsonWriter *json);
