// Turns a run's frames into a summary and, if wanted, a stats file.
#pragma once

#include "settings/layers.h"
#include "stats/setting_means.h"
#include "stats/summary.h"

#define STATS_FORMAT "vsmsim-stats"
#define STATS_SUFFIX ".stats.jsonl.zst"
enum { STATS_VERSION = 1 };

typedef struct StatsWriter StatsWriter;

// What would otherwise have to be read back from a file.
typedef struct {
    char *header;  // its first line; the caller frees it
    uint64_t hash; // as stats_hash_file() finds it, once the writer is closed
} WrittenStats;

// Read during stats_writer_open() only.
typedef struct {
    const char *path; // NULL for a summary alone; "-" is standard output; compressed if it ends with .zst
    const char *trace_path, *device;
    uint32_t resolution[2];
    bool hardware_raster;
    const Settings *settings;
    StatsParts parts;
    uint64_t warmup;
    const SettingLayers *layers; // optional: what gave `settings`, for the variables that are not simulated
    const char *what_ifs;        // optional: their options
    WrittenStats *written;       // optional; it starts zeroed, and must outlive the writer
} StatsOptions;

typedef enum {
    RUN_COMPLETE,
    RUN_INTERRUPTED, // the file is marked incomplete, and stays at PATH.partial rather than replace an earlier file
    RUN_FAILED,      // the same, but without any frame there is no file
} RunOutcome;

typedef struct {
    RunOutcome outcome;
    uint64_t trace_hash, geometry_hash;
    bool whole_trace;
    RunSetup setup;
    SettingMeans means;
    char **kept_at; // optional: as for output_commit_unfinished()
} RunEnd;

StatsWriter *stats_writer_open(const StatsOptions *options, Error *error);
// The frame must have counters_to_count(). Counters outside the parts, such as the time, reach the summary's values
// but neither its set nor the file.
bool stats_writer_add(StatsWriter *writer, const FrameStats *frame, Error *error);
// Always fills in `summary` and frees the writer. After RUN_FAILED it returns false and leaves `error` as it is.
bool stats_writer_close(StatsWriter *writer, RunEnd end, Summary *summary, Error *error);
// Frees the writer, and leaves no file.
void stats_writer_discard(StatsWriter *writer);

// One line of JSON on its way to the file.
typedef struct {
    JsonWriter json;
    char *text;
    size_t length;
} Record;

// Opens its object.
JsonWriter *record_begin(Record *record);
// Closes and frees it. This is for the types of record that the writer does not know.
bool stats_writer_add_record(StatsWriter *writer, Record *record, Error *error);

// "city" for "traces/city.trace.jsonl.zst". The caller frees it. The default output is that and STATS_SUFFIX.
char *stats_name_of_trace(const char *trace_path);

// Writes the header record's members into an open object.
void stats_header_write_members(const StatsOptions *options, JsonWriter *json);
