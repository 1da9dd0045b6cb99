// Plays a trace through the pipeline. Every command that replays starts here.
#pragma once

#include "run/outputs.h"
#include "scene/playback.h"
#include "settings/layers.h"
#include "stats/writer.h"

typedef struct {
    PlaybackOptions playback;
    Gpu *gpu;           // must outlive the replay; if NULL, the replay opens its own
    const char *device; // which one, as for gpu_open()
    uint64_t frame_limit;
    const SettingLayers *configurations; // copied; the trace's own settings are added to each
    size_t configuration_count;
    Future **futures; // optional: for each configuration NULL, or one from foresight_find(), which is moved out
    Outputs outputs;
    GpuTiming timing;
    bool hardware_raster;
    Observer observer;
} ReplayPlan;

typedef struct {
    Playback *playback;
    PlaybackOptions source; // its paths must outlive the replay
    PolicyLibrary policy_library;
    RunEnd so_far; // a copy, since an interrupt may leave the playback in the middle of a frame
    Pipeline *pipeline;
    Features features;
    Gpu *own_gpu;
    SettingLayers *layers; // stb_ds array
    SettingMeans *means;   // the same, for each configuration
    uint64_t frame_limit;
    double load_seconds; // until the first frame's meshes were on the device
    bool ended, interrupted;
    bool trace_failed; // the failure is the trace's, and would be the same under any configuration
} Replay;

typedef struct {
    void *context;
    void (*on_advance)(void *context, const Replay *replay); // optional
} ReplayWatcher;

#define ALL_FRAMES INT64_MAX

// Reads the trace's header. An interrupt before the device is open makes it fail.
Replay *replay_open(const ReplayPlan *plan, Error *error);
// After an interrupt it frees nothing, since the replay may still be in a slow call. Leave its device open then too.
void replay_close(Replay *replay);

// Plays up to the frame of this number, or to the end. An interrupt is no failure: it sets `interrupted`, and the
// frames that are under way are dropped.
bool replay_play(Replay *replay, int64_t last_frame, ReplayWatcher watcher, Error *error);
// Submits the next frame. At the trace's end or the frame limit, it delivers the rest and sets `ended`.
// When the trace has a fault, the frames before it are still delivered.
bool replay_advance(Replay *replay, Error *error);

// Adds to `layers` what the trace assigns in its current frame, or before the first in its header.
bool replay_resolve_settings(const Playback *playback, SettingLayers *layers, Settings *settings, Error *error);
// As of the last frame submitted, or before the first the header's.
const Settings *replay_settings(const Replay *replay, size_t configuration);
// The share of the frames that has been delivered, or a negative number when that is unknown.
double replay_progress(const Replay *replay);
// For stats_writer_open(), without the paths, the parts and the warm-up.
StatsOptions replay_stats_options(const Replay *replay, size_t configuration);
// For stats_writer_close().
RunEnd replay_end(const Replay *replay, size_t configuration, bool succeeded);
