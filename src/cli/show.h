// What `show` gathers from one file after another.
#pragma once

#include "cli/command.h"
#include "cli/table.h"
#include "stats/budget.h"
#include "stats/reader.h"
#include "stats/selection.h"
#include "stats/stretches.h"
#include "stats/trend.h"

typedef struct {
    const Arguments *arguments;
    Selection selection;
    CostModel cost_model;
    bool csv;
    CounterSet columns; // the counters that any of the files has
    // Of the file in hand.
    const char *csv_prefix;
    Summary summary;
    Budgets budgets;
    Trend trend;
    Stretches stretches;
} Show;

// Prints the rows as it goes, under --csv. Follow it with show_forget_file(), whether or not it fails.
bool show_read_file(Show *show, StatsReader *reader, Error *error);
void show_forget_file(Show *show);
void show_write_members(const Show *show, JsonWriter *json);
// "frames", then those of the figures.
void show_add_headings(const Show *show, Table *table);
// The chief figures of the file in hand, or of a stretch of it.
void show_add_figures(const Show *show, Table *table, const double *means, const double *maxima);

bool show_folder(Show *show, const char *folder, Error *error);
