// Writes what each frame adds to the accounts of groups and lights into the stats, for `run --blame`.
#pragma once

#include "analysis/explain/explanation.h"
#include "stats/blame.h"

// What an account had after the previous frame.
typedef struct {
    uint64_t picoseconds, redraws;
} Logged;

typedef struct {
    Explanation explanation;
    Logged *logged[BLAME_KINDS]; // stb_ds arrays, parallel to the accounts
} BlameLog;

BlameLog *blame_log_create(bool projects);
// As explanation_add(), before the writer gets the frame itself.
bool blame_log_add(BlameLog *log, const Scene *scene, const FrameResult *frame, StatsWriter *writer, Error *error);
// Takes NULL too.
void blame_log_free(BlameLog *log);
