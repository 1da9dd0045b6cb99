// The stats writers of one replay's configurations. One frame is too little work to share out, so frames are held back,
// and each writer takes a stretch of them on whichever core is free.
#pragma once

#include "stats/writer.h"

// Zeroed, it has none.
typedef struct {
    StatsWriter **each;
    size_t count;
    FrameStats *held; // a stretch for each writer
    char **marks;     // stb_ds array: one for each frame that is held
} Writers;

// Opens `count` of them. On failure the error is the first one's, and the others are still to be discarded.
bool writers_open(Writers *writers, const StatsOptions *options, size_t count, Error *error);
// Each frame must come for every writer, in order.
bool writers_add(Writers *writers, size_t index, const FrameStats *frame, Error *error);
// Hands over the frames that are held. After it, close each writer.
bool writers_flush(Writers *writers, Error *error);
// Or else call this, which leaves no files.
void writers_discard(Writers *writers);
// After either.
void writers_free(Writers *writers);
