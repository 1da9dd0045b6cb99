// Loads what `mesh` and `scene` events name, several at a time, ahead of their turn.
#pragma once

#include "assets/gltf.h"
#include "trace/event.h"

// Whoever takes the document or a mesh sets its pointer to NULL.
typedef struct {
    const Event *event;
    Gltf *gltf;    // for a scene
    Mesh **meshes; // stb_ds array: the scene's, or the one mesh
    bool ok;
    Error error;
} Load;

// Start with the first two set and the rest zeroed.
typedef struct {
    const char *trace_path;
    Space space;
    Load *loads;
    size_t taken;
} Loader;

// What event number `index` of lines[0] names. Also loads for the next such events of the same frame, which must be
// asked for in order. The result is valid until the next call.
Load *loader_take(Loader *loader, const TraceLine *lines, size_t line_count, size_t index);
void loader_free(Loader *loader);
