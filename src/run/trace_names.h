// The names that options and events can refer to, gathered over a whole trace.
#pragma once

#include "assets/gltf.h"
#include "scene/scene.h"

typedef enum { NAMES_GROUPS, NAMES_LIGHTS, NAMES_LIGHT_GROUPS, NAMES_CAMERAS, NAMES_CLIPS, NAME_KINDS } NameKind;

enum { MAX_LISTED_NAMES = 100000 };

typedef struct {
    char *key;
    uint64_t alive, most_alive; // a group's instances
    double seconds;             // a clip's
} Name;

// A zeroed one is empty.
typedef struct {
    Name *of[NAME_KINDS]; // stb_ds maps, in the order of first appearance
    bool is_cut_short;    // a kind had more than MAX_LISTED_NAMES
    ptrdiff_t *groups;    // stb_ds: each instance handle's place among the groups, or -1
    uint64_t newest_mesh;
} TraceNames;

// Call it for every frame, in order.
void trace_names_add_frame(TraceNames *names, const Scene *scene);
// Adds its cameras and clips. It fits SceneWatcher.
void trace_names_add_scene(void *names, const char *id, const Gltf *gltf);
// For a glTF file by itself: its meshes are its groups, but where extras give one.
void trace_names_add_model(TraceNames *names, const Gltf *gltf);
void trace_names_free(TraceNames *names);
