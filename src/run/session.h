// One replay of one trace under one configuration, with a progress bar. The `_run` files beside this one build on it.
#pragma once

#include "run/replay.h"

// What the user chose.
typedef struct {
    SettingLayers layers;
    uint64_t frame_limit;   // UINT64_MAX without --frames
    uint32_t resolution[2]; // 0 keeps the trace's
    uint64_t warmup;
    const char *device; // NULL for the default
    bool hardware_raster;
} ReplayOptions;

typedef struct {
    ReplayOptions options;
    ReplayPlan plan; // a run adds its own parts between session_init() and session_open()
    Replay *replay;
    struct WhatIfs *own_what_ifs; // or NULL; session_close() says which had no effect, and frees them
} Session;

// Takes over the options' layers. The plan points into the session, which must not move afterwards.
void session_init(Session *session, ReplayOptions options, const char *trace);
// Lets the trace be replayed more than once, by copying it if it comes through a pipe. Call it before session_open().
bool session_keep_trace(Session *session, Error *error);
bool session_open(Session *session, Error *error);
// Whether or not it was opened. A zeroed session can be closed too.
void session_close(Session *session);

// As replay_play().
bool session_play(Session *session, int64_t last_frame, Error *error);

// For stats_writer_open(), without the path and the parts.
StatsOptions session_stats_options(const Session *session);
// As of the last frame.
RunSetup session_setup(const Session *session);
