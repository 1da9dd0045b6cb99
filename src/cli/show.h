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
    CounterSet csv_columns;
    // Of the file in hand.
    const char *csv_prefix;
    Summary summary;
    Budgets budgets;
    Trend trend;
    Stretches stretches;
} Show;

// What a line about a whole stretch or run tells.
enum { HEADLINE_COUNT = 8 };
extern const Measure headline[HEADLINE_COUNT];

// Prints the rows as it goes, under --csv. Follow it with show_forget_file(), whether or not it fails.
bool show_read_file(Show *show, StatsReader *reader, Error *error);
void show_forget_file(Show *show);
void show_write_members(const Show *show, JsonWriter *json);
// "frames", then the headline's, then with a cost model the mean and the greatest time.
void show_add_headings(const Show *show, Table *table);

bool show_folder(Show *show, const char *folder, Error *error);
