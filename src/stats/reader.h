// Streams the frames of a stats file.
#pragma once

#include "stats/cost_model.h"
#include "stats/summary.h"

#include <cjson/cJSON.h>

typedef struct StatsReader StatsReader;

typedef enum { READ_FRAME, READ_END, READ_FAILED } ReadStatus;

// "-" is standard input. Errors start with file:line.
StatsReader *stats_reader_open(const char *path, Error *error);
// With a model, the frames also have their time.
StatsReader *stats_reader_open_timed(const char *path, const CostModel *model, Error *error);
void stats_reader_close(StatsReader *reader);

// The frame's mark is valid until the next call. A file that was cut off is no failure: it ends, as incomplete.
ReadStatus stats_reader_next(StatsReader *reader, FrameStats *frame, Error *error);

// The header record.
const cJSON *stats_reader_header(const StatsReader *reader);
// NULL until the summary record has been read.
const cJSON *stats_reader_summary(const StatsReader *reader);
// What every frame has. Known from the start.
const CounterSet *stats_reader_counters(const StatsReader *reader);
// Whether the header says that the run was asked for only those.
bool stats_reader_is_choice(const StatsReader *reader);
// After READ_END: fills in what the frames do not tell. The hashes are 0 when the file does not give them.
void stats_reader_ending(const StatsReader *reader, Summary *summary);

// Reads a whole file.
bool stats_summarize(const char *path, uint64_t warmup, Summary *summary, Error *error);
bool stats_summarize_timed(const char *path, const CostModel *model, uint64_t warmup, Summary *summary, Error *error);

// The blame records of the frame that was read last, as an stb_ds array of lines. Valid until the next frame.
char *const *stats_reader_blame(const StatsReader *reader);

// Stores a value from a file, which must fit the counter.
bool counter_store(FrameStats *frame, CounterId id, double value, Error *error);
// Reads up to 16 hex digits. `text` may be NULL.
bool hash_parse(const char *text, uint64_t *hash);
