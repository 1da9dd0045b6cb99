// Replays a trace, and writes its stats and the other files that are asked for.
#pragma once

#include "analysis/explain/blame_log.h"
#include "base/output_file.h"
#include "run/profile.h"
#include "run/session.h"
#include "stats/budget.h"
#include "stats/cost_model.h"
#include "stats/page_files.h"

// The optional files come first.
enum { REQUESTS_FILE, PAGES_FILE, PROFILE_FILE, EXTRA_FILES, STATS_FILE = EXTRA_FILES, RUN_FILES };

// Start with the fields down to `times_stages` set.
typedef struct {
    Session session;
    const char *paths[RUN_FILES]; // NULL for an optional file that is not wanted
    StatsParts parts;
    Budgets budgets;
    CostModel cost_model;
    RequestsWriter requests;
    bool blames;
    bool times_stages; // even without a profile file

    Summary summary;
    Profile profile;
    double replay_seconds; // without loading
    char *kept_at;         // where the stats are instead, if they are unfinished and an earlier file has their name
    StatsWriter *writer;
    BlameLog *blame_log;
    OutputFile extras[EXTRA_FILES];
    bool violated; // only the first frame that breaks an invariant gets warnings
} StatsRun;

// Opens the session and plays it.
bool stats_run(StatsRun *run, Error *error);
// After an interrupt that came before the session was open: writes a stats file without frames.
bool stats_run_leave_empty(StatsRun *run, const char *trace, Error *error);
// The path at which the stats ended up.
const char *stats_run_place(const StatsRun *run);
void stats_run_free(StatsRun *run);
