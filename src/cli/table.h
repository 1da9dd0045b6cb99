// Tables with aligned columns. Cells may hold users' text: printing escapes it.
#pragma once

#include "base/error.h"

#include <stdio.h>

// Styles show only on a terminal, and not under NO_COLOR.
typedef enum { STYLE_PLAIN, STYLE_HEADING, STYLE_DIM, STYLE_GOOD, STYLE_BAD } Style;

typedef struct {
    char **cells;
    Style style;
} TableRow;

// Start with {.alignment = "lrr"}: a letter per column, left or right, of which the last repeats.
typedef struct {
    const char *alignment;
    TableRow *rows;
} Table;

// Starts a row. One without cells is a blank line.
void table_row(Table *table, Style style);
void table_cell(Table *table, const char *format, ...) PRINTF_LIKE(2);
// With thousands separators.
void table_number(Table *table, double number);
// A whole row of headings, separated by '|'.
void table_headings(Table *table, const char *headings);

void table_print(const Table *table, FILE *stream);
// The first row is the heading.
void table_print_markdown(const Table *table, FILE *stream);
void table_free(Table *table);

// One line of text, escaped like a cell.
void print_styled(FILE *stream, Style style, const char *format, ...) PRINTF_LIKE(3);
