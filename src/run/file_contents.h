// What a trace or a glTF file holds, found without a GPU.
#pragma once

#include "assets/gltf.h"
#include "run/trace_names.h"
#include "scene/playback.h"
#include "scene/totals.h"

typedef struct {
    Gltf *gltf; // one of these two is open
    Playback *playback;
    TraceTotals totals; // a glTF file has no frames
    MaterialCounts materials;
    TraceNames names;
} FileContents;

// Fails for any fault that a replay would find in a trace. Free the contents whether or not it does, and do not move
// them before.
bool file_contents_read(FileContents *contents, const char *path, Error *error);
void file_contents_free(FileContents *contents);
