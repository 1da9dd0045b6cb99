// Replays a trace, and saves pictures of some of its frames as PNG files.
#pragma once

#include "run/session.h"

typedef struct {
    int64_t frame;
    char *path;
    uint32_t width, height;
} SavedPicture;

// Start with the fields down to `range` set.
typedef struct {
    const char *output;
    bool numbered;     // each frame's number goes into `output`
    uint32_t mode;     // PICTURE_
    const char *light; // NULL for all
    FrameRange range;
    int64_t first_seen, last_seen; // frames
    SavedPicture *saved;           // stb_ds array
} RenderRun;

// Opens the session and plays it. Fails if the trace has none of the frames.
bool render_run(RenderRun *render, Session *session, Error *error);
void render_run_free(RenderRun *render);
