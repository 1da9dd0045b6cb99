// Numbers to and from text, users' text made safe for where it is going, and suggestions for misspelt names.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// NULL equals only NULL.
bool text_equal(const char *a, const char *b);
// Both ignore the case of ASCII letters.
bool text_starts_with(const char *text, const char *prefix);
bool text_ends_with(const char *text, const char *suffix);
// The number, from 1, of the line in which `place` lies.
size_t text_line_at(const char *text, const char *place);
// Cuts white space off both ends, in place.
char *text_trim(char *text);

bool text_is_utf8(const char *text);

// True, false, yes, no, on, off, 1 or 0, in any case.
bool text_to_bool(const char *text, bool *value);
// The whole text must be one finite decimal number.
bool text_to_number(const char *text, double *number);

typedef struct {
    char text[40];
} NumberText;

// The shortest text that reads back as the same double.
NumberText number_text(double number);
// For people: 1,234,567 or 12.35.
NumberText number_text_grouped(double number);

typedef enum {
    ESCAPE_TERMINAL, // control characters become visible
    ESCAPE_JSON,     // with the quotes
    ESCAPE_XML,      // also HTML; for content and quoted attributes
    ESCAPE_MARKDOWN, // for one line or one table cell
    ESCAPE_CSV,      // one cell, which a spreadsheet does not take for a formula
    ESCAPE_SHELL,    // one word
} Escape;

// Bytes that are not UTF-8 become U+FFFD, except for the shell.
void text_write(FILE *stream, const char *text, Escape escape);
// The caller frees the result.
char *text_escape(const char *text, Escape escape);
// In code points.
size_t text_width(const char *text);

// Start with {.wanted = name} and offer every real name. `best` stays NULL when none is close.
typedef struct {
    const char *wanted, *best;
    size_t distance;
} Nearest;

typedef struct {
    char text[160];
} Suggestion;

// True if the candidate is the best so far; it must outlive `nearest`.
bool nearest_offer(Nearest *nearest, const char *candidate);
// "; did you mean NAME?", or "" for NULL.
Suggestion suggestion(const char *name);
