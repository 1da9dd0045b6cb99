// Steps a Scene through a trace, a frame at a time. Lines are parsed ahead on other threads.
#pragma once

#include "assets/gltf.h"
#include "scene/scene.h"
#include "settings/layers.h"

typedef struct Playback Playback;

// Optional: is told of each `scene` event, once that has been applied.
typedef struct {
    void *context;
    void (*on_placed)(void *context, const char *id, const Gltf *gltf);
} SceneWatcher;

typedef struct {
    const char *path;       // "-" is standard input
    uint32_t resolution[2]; // 0 keeps the trace's; viewports scale with it
    bool without_clusters;
    const char *lines_path;   // if given, the lines come from here, as though they stood at `path`
    struct WhatIfs *what_ifs; // optional: import/what_ifs.h. They must outlive the playback.
    SceneWatcher watcher;
} PlaybackOptions;

// A setting that the header or a `set` event assigns, not yet checked.
typedef struct {
    const char *name, *value;
    const char *source; // file:line
} TraceSetting;

typedef enum { PLAYBACK_FRAME, PLAYBACK_END, PLAYBACK_FAILED } PlaybackStatus;

// Reads the header.
Playback *playback_open(const PlaybackOptions *options, Error *error);
void playback_close(Playback *playback);

// Applies the next frame's events. Errors start with file:line.
PlaybackStatus playback_next(Playback *playback, Error *error);

const struct TraceHeader *playback_header(const Playback *playback);
// The same object until playback_close(); playback_next() changes it.
const Scene *playback_scene(const Playback *playback);
// The header's settings before the first frame, afterwards the current frame's. Valid until the next step.
const TraceSetting *playback_settings(const Playback *playback, size_t *count);
// Adds those to `layers`, with the trace's resolution.
bool playback_assign_settings(const Playback *playback, SettingLayers *layers, Error *error);
// Of the glTF files named so far, each counted once.
MaterialCounts playback_materials(const Playback *playback);
// The share of the file that has been replayed, or a negative number when that is unknown.
double playback_progress(const Playback *playback);
// Of the lines replayed so far, whatever their compression, line ends and blank lines, and of the what-ifs.
uint64_t playback_trace_hash(const Playback *playback);
// Of every ClusterSet built so far.
uint64_t playback_geometry_hash(const Playback *playback);
