// What a diff compares, and how much change it lets through.
#pragma once

#include "stats/engine_csv.h"
#include "stats/selection.h"

// How far a value may move in one direction: the larger of the two amounts.
typedef struct {
    bool limited;
    double percent, absolute;
} Leeway;

typedef struct {
    Measure measure;
    Leeway rise, fall;
    const char *limits; // as it was typed
    bool implied;       // nobody asked for it
} Tolerance;

typedef struct {
    Selection selection;
    CounterSet ignored;
    Tolerance *tolerances; // stb_ds; without any the diff is exact
    EngineCsvOptions csv;
    CostModel cost_model;
} DiffRules;

// Takes "work.cost.total=+10%,+50", which must outlive the rules.
bool diff_rules_add_tolerance(DiffRules *rules, const char *text, Error *error);
// Call last. Overflow and blur both lower the cost, so next to any tolerance neither may rise.
bool diff_rules_finish(DiffRules *rules, Error *error);
void diff_rules_free(DiffRules *rules);

bool tolerance_allows(const Tolerance *tolerance, double before, double after);
