// A progress bar on standard error, drawn only on a terminal and at most ten times a second.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    const char *unit; // plural, such as "frames"
    double started_at, drawn_at;
    bool enabled;
} Progress;

Progress progress_begin(const char *unit);
// `share` runs from 0 to 1, and is negative when the total is unknown. Cheap enough for every frame.
void progress_update(Progress *progress, uint64_t done, double share);
// Erases the bar.
void progress_end(Progress *progress);
