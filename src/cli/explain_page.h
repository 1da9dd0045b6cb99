// How `explain` prints, to a terminal or as Markdown.
#pragma once

#include "analysis/explain/explanation.h"
#include "cli/table.h"

typedef struct {
    const Explanation *explanation;
    size_t top; // rows in a ranking
    bool markdown;
} View;

// Takes over `text`. Without Markdown, later lines are indented as far as `lead` is long.
void print_paragraph(const View *view, Style style, const char *lead, char *text);
// An empty line, where Markdown's paragraphs have none of their own.
void print_gap(const View *view);
// Prints it if it has more than its headings, and frees it.
void print_and_free(const View *view, Table *table);
void add_with_share(Table *table, uint64_t part, uint64_t whole);
