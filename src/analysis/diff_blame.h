// Who changed the cost between two runs that were made with --blame.
#pragma once

#include "stats/blame.h"

typedef enum { BLAME_CHANGED, BLAME_NEW, BLAME_GONE } BlameStatus;

typedef struct {
    char *id;
    BlameKind kind;
    BlameStatus status;
    int64_t a, b; // its cost on each side
} BlameChange;

// An stb_ds array, the largest change first. Every cost falls on some light, so a light is listed only if it is new or
// gone, or if the redraws that it causes itself have changed.
BlameChange *blame_changes_between(BlameTotals *a, BlameTotals *b);
void blame_changes_free(BlameChange *changes);
// Negative if `first` is the larger.
int blame_changes_compare(const BlameChange *first, const BlameChange *second);
