// The truth of one trace, which its first replay writes to a temporary file, so that later ones need not trace it.
#pragma once

#include "features/error/truth_plan.h"

#include <stdio.h>

// Zeroed, it is empty. It holds for one set of PlaybackOptions, frame limit and sim.ErrorSamples.
typedef struct TruthLog {
    FILE *file;
    uint64_t size;
    bool complete;  // replays read it, and otherwise they write it
    bool abandoned; // it stays empty
} TruthLog;

// Where the device has a frame's truth.
typedef struct {
    uint64_t points, pairs, pair_count; // addresses
    uint32_t most_pairs;
} TruthPlace;

// Tells a frame from the one that a changed trace would have in its place.
uint64_t truth_fingerprint(const TruthPlan *plan, const Scene *scene);

// Takes the frames in order. Without room it warns, and is abandoned.
void truth_log_add(TruthLog *log, uint64_t fingerprint, const TruePoint *points, uint32_t point_count,
                   const TruePair *pairs, uint32_t pair_count);
// After the last frame.
void truth_log_finish(TruthLog *log);
// Uploads the frame at *offset, which starts at 0, and moves that on to the next.
bool truth_log_upload(const TruthLog *log, uint64_t *offset, uint64_t fingerprint, GpuBatch *batch, TruthPlace *place,
                      Error *error);
// Frees its file, and lets another replay write it unless it is abandoned.
void truth_log_clear(TruthLog *log);
