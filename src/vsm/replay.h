// Plays a trace through the pipeline. Every command that replays starts here.
#pragma once

#include "scene/playback.h"
#include "settings/layers.h"
#include "stats/writer.h"
#include "vsm/pipeline.h"

// Stands between the trace and the pipeline. It gets every frame, and returns the scene to draw instead.
typedef struct {
    void *context;
    const Scene *(*edit)(void *context, const Scene *scene);
} SceneEditor;

typedef struct {
    PlaybackOptions playback;
    Gpu *gpu;           // must outlive the replay; if NULL, the replay opens its own
    const char *device; // which one, as for gpu_open()
    uint64_t frame_limit;
    const SettingLayers *configurations; // copied; the trace's own settings are added to each
    size_t configuration_count;
    FrameOptions frames;
    Observer observer;
    SceneEditor editor; // optional
} ReplayPlan;

typedef struct {
    Playback *playback;
    PlaybackOptions source; // its paths must outlive the replay
    PolicyLibrary policy_library;
    SceneEditor editor;
    Pipeline *pipeline;
    Gpu *own_gpu;
    SettingLayers *layers; // stb_ds array
    uint64_t frame_limit;
    double load_seconds; // until the first frame's meshes were on the device
    bool ended, interrupted;
    bool trace_failed; // the failure is the trace's, and would be the same under any configuration
} Replay;

// Reads the trace's header.
Replay *replay_open(const ReplayPlan *plan, Error *error);
void replay_close(Replay *replay);

// Submits the next frame. At the trace's end, the frame limit or an interrupt, it delivers the rest and sets `ended`.
// When the trace has a fault, the frames before it are still delivered.
bool replay_step(Replay *replay, Error *error);
// After a step: makes the next one the end, if the frame of this number has been submitted.
void replay_stop_after(Replay *replay, int64_t frame);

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
