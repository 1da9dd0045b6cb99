// Streams the lines of a text file, plain or zstd-compressed, in memory bounded by the longest line.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

typedef struct LineReader LineReader;

// Without its line end, surrounding blanks and any byte-order mark. Never empty.
typedef struct {
    char *text; // ends with a NUL; the caller may change it, until the next call
    size_t length;
    uint64_t number;   // from 1; blank lines count
    size_t indent;     // bytes of blanks before `text`
    bool has_line_end; // false for a last line that just stops
} Line;

typedef enum {
    LINE_READ,
    LINE_END,
    LINE_CUT_OFF, // a failure: the compressed stream stops early. Every whole line before that was delivered.
    LINE_FAILED,
} LineStatus;

// "-" is standard input. Longer lines than `max_line_bytes` are refused.
LineReader *line_reader_open(const char *path, size_t max_line_bytes, Error *error);
void line_reader_close(LineReader *reader);

// Skips blank lines. Errors start with file:line.
LineStatus line_reader_next(LineReader *reader, Line *line, Error *error);
// Whether the next line may keep the caller waiting for a pipe's writer.
bool line_reader_may_wait(const LineReader *reader);

// The path, or "standard input".
const char *line_reader_name(const LineReader *reader);
void line_reader_rename(LineReader *reader, const char *name);
// The share of the file that the lines so far came from, or a negative number when its size is unknown.
double line_reader_progress(const LineReader *reader);
// The one call that another thread may make: line_reader_next() stops waiting for a pipe, and fails.
void line_reader_cancel(LineReader *reader);
