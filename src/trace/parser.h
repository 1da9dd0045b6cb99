// Turns one line of a trace into its record, and checks all that can be checked without knowing the scene.
#pragma once

#include "base/json_reader.h"
#include "trace/event.h"

// Start with a zeroed one. One thread at a time may use it.
typedef struct {
    Space space; // parse_header() sets it
    Json json;
    const char *line;
    size_t indent;
    bool fault_names_field;
    char *items;   // the array being read, whose length is not yet known
    Event *events; // the same for a line's events
} Parser;

// A NUL follows `text`, and `indent` blanks were cut from its start. Results point into `arena`.
typedef struct {
    const char *text;
    size_t length, indent;
    Arena *arena;
} ParserInput;

// Errors end with the column.
bool parse_header(Parser *parser, const ParserInput *input, TraceHeader *header, Error *error);
// Sets `frame` (even after a later fault), `has_time`, `time` and `events`.
bool parse_line(Parser *parser, const ParserInput *input, TraceLine *line, Error *error);
void parser_free(Parser *parser);
