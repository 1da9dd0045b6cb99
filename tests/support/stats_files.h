// Stats files with chosen counters, for testing what reads them.
#pragma once

#include "stats/writer.h"

// Zeroed members give a complete run from frame 0 under the default settings.
typedef struct {
    uint64_t frames;
    void (*fill)(FrameStats *frame); // gets zeroed counters and the frame's number
    int64_t first_frame;
    StatsParts parts;
    RunEnd end;
    const char *setting, *value; // one assignment
} MadeUpRun;

// Writes a file in the scratch folder and returns its path.
const char *stats_file(const char *name, MadeUpRun run);

// Whether every line that the shell command prints is valid under schemas/stats.schema.json.
bool matches_stats_schema(const char *command);
