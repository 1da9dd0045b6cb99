// Makes a trace from a glTF file, or writes a trace again beside copies of the files that it needs.
#pragma once

#include "import/import.h"
#include "import/pack.h"
#include "scene/playback.h"

// Start with {.source, .packs}. A source that is no glTF file is a trace, and needs `packs`.
typedef struct {
    const char *source;
    bool packs;
    char *trace_path; // "-" is standard output, which cannot be packed
    Pack pack;
    ImportReport report;
} ImportRun;

// Sets `trace_path`. Where `output` is NULL or a folder, the trace is named after the source.
void import_run_name_trace(ImportRun *run, const char *output);
// No trace is written that a replay would refuse. The options apply only to a glTF file.
bool import_run(ImportRun *run, const ImportOptions *options, Error *error);
void import_run_free(ImportRun *run);

// Imports `playback->path` at the playback's resolution, and points `playback` at the result, which lasts as long as
// the process. Free the report whether or not this fails.
bool import_into_memory(ImportOptions *options, PlaybackOptions *playback, ImportReport *report, Error *error);
