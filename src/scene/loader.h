// Loads what `mesh` and `scene` events name, several at a time, ahead of their turn.
#pragma once

#include "scene/scene_files.h"
#include "trace/event.h"

typedef struct {
    Mesh *mesh;
    double screen_size;
} LoadedLod;

typedef struct {
    const Event *event;
    char *path;           // or NULL
    Mesh *mesh;           // for a mesh; whoever takes it sets this to NULL
    LoadedLod *lods;      // stb_ds array: those of the mesh's file, which are taken likewise
    SceneFile *file;      // for a scene
    bool reads_file;      // false when an earlier event has read it, or is reading it
    Gltf *gltf;           // opened ahead of the loading, or NULL
    uint64_t triangles;   // that it will add
    bool follows_removal; // which may make room for them
    MaterialCounts materials;
    bool ok;
    Error error;
} Load;

typedef struct {
    char *key;
} CountedPath;

// Start with the first three set and the rest zeroed.
typedef struct {
    const char *trace_path;
    Space space;
    SceneFiles *files;
    Load *loads;
    size_t taken;
    MaterialCounts materials; // of the files read so far, each counted once
    CountedPath *counted;     // stb_ds map
} Loader;

// What event number `index` of lines[0] names. Also loads for the next such events of the same frame, which must be
// asked for in order. The result is valid until the next call. If they are known to have more triangles than `room`
// between them, it fails without loading any.
Load *loader_take(Loader *loader, const TraceLine *lines, size_t line_count, size_t index, uint64_t room);
void loader_free(Loader *loader);
