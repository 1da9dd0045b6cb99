// What the commands that replay one trace share: their options, the replay and its progress bar.
#pragma once

#include "cli/replay_options.h"
#include "run/replay.h"

typedef struct {
    ReplayOptions options;
    ReplayPlan plan; // a command adds its own parts between session_prepare() and session_open()
    Replay *replay;
    bool warns_of_settings; // when it closes, so that those of the trace's `set` events count
} Session;

// The first operand is the trace. Call session_close() whether or not these succeed.
bool session_prepare(Session *session, const Arguments *arguments, Error *error);
bool session_open(Session *session, Error *error);
void session_close(Session *session);

// As replay_play().
bool session_run(Session *session, int64_t last_frame, Error *error);

// For stats_writer_open(), without the path and the parts.
StatsOptions session_stats_options(const Session *session);
// As of the last frame.
RunSetup session_setup(const Session *session);
