// What `show` prints alike for a file and for a folder.
#pragma once

#include "analysis/digest.h"
#include "cli/command.h"
#include "cli/table.h"

typedef struct {
    const Arguments *arguments;
    Selection selection;
    CostModel cost_model;
    bool csv;
    CounterSet columns; // the counters that any of the files has
    // Of the file in hand.
    const char *csv_prefix;
    Digest digest;
} Show;

// Replaces the digest. Prints the rows as it goes, under --csv.
bool show_read_file(Show *show, StatsReader *reader, Error *error);
// "frames", then those of the figures.
void show_add_headings(const Show *show, Table *table);
// The chief figures of the file in hand, or of a stretch of it.
void show_add_figures(const Show *show, Table *table, const double *means, const double *maxima);

bool show_folder(Show *show, const char *folder, Error *error);
