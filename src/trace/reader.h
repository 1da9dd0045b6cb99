// A trace's lines in order, read and parsed ahead on other threads in bounded memory.
#pragma once

#include "trace/event.h"

typedef struct TraceReader TraceReader;

// Reads the header. "-" is standard input. With `lines_path`, that file is read and `path` only names it.
TraceReader *trace_reader_open(const char *path, const char *lines_path, Error *error);
void trace_reader_close(TraceReader *reader);

// These two are valid until the reader is closed. The name is the one that errors use.
const TraceHeader *trace_reader_header(const TraceReader *reader);
const char *trace_reader_name(const TraceReader *reader);

// The next few TraceLines, valid until the next call; none at the end. A failure comes as a line with a `fault`.
List trace_reader_next(TraceReader *reader);
