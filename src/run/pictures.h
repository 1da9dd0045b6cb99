// Pictures as PNG files in memory.
#pragma once

#include "base/file.h"
#include "run/replay.h"

Bytes picture_png(const Picture *picture);
// As the member `legend` of an open object: from meaning to colour.
void picture_legend_write_json(uint32_t mode, JsonWriter *json);

// One frame in two modes.
typedef struct {
    Bytes lit, cause;
} PicturePair;

// Replays `plan`, whose own observer is not called, up to the last of `frames`, and renders those under its first
// configuration. `pairs` gets two files for each, in the same order; a frame that the replay never reaches gets empty
// ones. The caller frees them, whether or not this succeeds.
bool pictures_render(ReplayPlan plan, const int64_t *frames, size_t count, PicturePair *pairs, Error *error);
