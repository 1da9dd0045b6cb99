// Reads an engine's own counters: a CSV with `frame` and any of the counters as columns.
#pragma once

#include "stats/reader.h"

typedef struct EngineCsv EngineCsv;

typedef struct {
    const char **renames; // stb_ds; each is "COLUMN=COUNTER", where `frame` counts as a counter
    int64_t frame_offset; // added to the file's frame numbers
} EngineCsvOptions;

EngineCsv *engine_csv_open(const char *path, const EngineCsvOptions *options, Error *error);
void engine_csv_close(EngineCsv *table);
ReadStatus engine_csv_next(EngineCsv *table, FrameStats *frame, Error *error);

const CounterSet *engine_csv_counters(const EngineCsv *table);
// The headings that name no counter, or "".
const char *engine_csv_unused_columns(const EngineCsv *table);
