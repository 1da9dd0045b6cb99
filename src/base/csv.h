// Reads a table as spreadsheets and scripts save it: commas, semicolons, tabs or spaces between cells, quotes, titles
// above the heading, comments and empty rows. Errors start with file:line.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

#define NO_COLUMN SIZE_MAX

typedef struct Csv Csv;

// Column names are given as "time|t|seconds". They match a heading whatever its case, spaces and punctuation, and
// without a unit in brackets, so write them in lower-case letters and digits.
typedef struct {
    const char *required[4]; // the heading is the first row that has all of these
    const char *wanted;      // optional: what a message says that no heading has, in place of those names
    // If a row of numbers comes first, it is the first row of a table without a heading.
    bool heading_optional;
    // As a program logs it: a row is one line and may outgrow the heading, and names and the whole heading may repeat.
    bool ragged;
} CsvLayout;

// A file that can be opened more than once, and its name for messages.
typedef struct {
    const char *path, *name;
} CsvSource;

typedef enum { CSV_ROW, CSV_END, CSV_FAILED } CsvStatus;

// "-" is standard input; zstd is unpacked.
Csv *csv_open(const char *path, const CsvLayout *layout, Error *error);
// Copies a pipe to a temporary file. `path` must outlive the source.
bool csv_source(const char *path, CsvSource *source, Error *error);
Csv *csv_open_source(CsvSource source, const CsvLayout *layout, Error *error);
void csv_close(Csv *csv);

// 0 without a heading.
size_t csv_column_count(const Csv *csv);
// The name by which a heading is matched. The caller frees it.
char *csv_name_of(const char *heading);
// Or NO_COLUMN.
size_t csv_column(const Csv *csv, const char *names);
// The column with exactly this heading, or else with its name.
size_t csv_column_headed(const Csv *csv, const char *heading);
// Replaces the heading by the current row of another reader.
void csv_take_heading(Csv *csv, const Csv *other);
// As it was written.
const char *csv_heading(const Csv *csv, size_t column);
// What the heading has in brackets, in lower case, or "".
const char *csv_unit(const Csv *csv, size_t column);

CsvStatus csv_next(Csv *csv, Error *error);
// False for a last row that just stops.
bool csv_row_has_line_end(const Csv *csv);
// Of the current row, without the empty ones at its end.
size_t csv_cell_count(const Csv *csv);
// Trimmed; "" for NO_COLUMN and past the row's end. Valid until the next row.
const char *csv_cell(const Csv *csv, size_t column);
// Accepts a decimal comma, unless it could as well separate thousands.
bool csv_number(const Csv *csv, size_t column, double *number, Error *error);
// The same for a column of whole numbers, where digits may be grouped in threes.
bool csv_count(const Csv *csv, size_t column, double *number, Error *error);
// Puts file:line before the error's message. False, for `return csv_fail(csv, error)`.
bool csv_fail(const Csv *csv, Error *error);
