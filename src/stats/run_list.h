// The stats files in a folder, with what a sweep's index.json says of them.
#pragma once

#include "stats/cost_model.h"

#include <cjson/cJSON.h>

typedef struct {
    char *path;
    char *trace;           // without an index, the file's name
    const cJSON *settings; // the varied ones; NULL without an index
} ListedRun;

typedef struct {
    ListedRun *runs;       // stb_ds
    const char **settings; // stb_ds: every name that some run varies
    cJSON *index;
} RunList;

// The paths of the stats files anywhere below a folder, relative to it and sorted. Of a sweep's folder, only those
// in its index, since earlier sweeps may have left others. Release with texts_free().
bool stats_files_in(const char *folder, char ***names, Error *error);

// Follows index.json where there is one. Fails if there is no run. Free the list whether or not this fails.
bool run_list_read(RunList *list, const char *folder, Error *error);
void run_list_free(RunList *list);
// Adds the counters that any of the runs has under this model.
bool run_list_counters(const RunList *list, const CostModel *model, CounterSet *counters, Error *error);

// An entry of an index's `runs`, into which it points.
typedef struct {
    const char *trace;
    const char *stats; // below the folder; NULL if the run has none
    const cJSON *settings;
} IndexedRun;

// A document with an array `runs`, which the caller deletes, or NULL.
cJSON *run_index_read(const char *path, Error *error);
bool indexed_run_parse(const cJSON *entry, IndexedRun *run, Error *error);

// Adds the names of a run's varied settings that an stb_ds array lacks. False once there are too many.
bool varied_names_add(const char ***names, const cJSON *settings);

// A JSON string as it is, another value as JSON, and "" for none. The caller frees it.
char *setting_value_text(const cJSON *settings, const char *name);
