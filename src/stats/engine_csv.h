// Reads an engine's own counters: Unreal's capture, or a CSV with any of the counters as columns. Without a column
// `frame`, rows are numbered from 0.
#pragma once

#include "stats/frame_table.h"
#include "stats/reader.h"

typedef struct EngineCsv EngineCsv;

typedef struct {
    const char **renames;    // stb_ds; each is "COLUMN=COUNTER", where `frame` counts as a counter
    int64_t frame_offset;    // added to the file's frame numbers
    const char *time_column; // optional: the heading of time.shadow_ms, which must then be there
} EngineCsvOptions;

EngineCsv *engine_csv_open(const char *path, const EngineCsvOptions *options, Error *error);
void engine_csv_close(EngineCsv *table);
// The counters of a capture may be NO_VALUE.
ReadStatus engine_csv_next(EngineCsv *table, FrameStats *frame, Error *error);

const CounterSet *engine_csv_counters(const EngineCsv *table);
bool engine_csv_is_capture(const EngineCsv *table);
const char *engine_csv_heading(const EngineCsv *table, CounterId id);
// The headings that name no counter, or "". Of a capture's hundreds, only those under VSM/.
const char *engine_csv_unused_columns(const EngineCsv *table);

// Reads a whole file. Free the frames whether or not this fails.
bool engine_csv_read_table(const char *path, const EngineCsvOptions *options, FrameTable *frames, Error *error);
