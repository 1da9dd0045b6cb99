// What verification found in one frame.
#pragma once

#include "common/staleness.h"

#include <stdint.h>

typedef struct {
    const char *name, *meaning;
} StaleReason;

extern const StaleReason stale_reasons[STALE_REASONS];

typedef struct {
    const char *rule;
    uint64_t count; // of the pages or entries that break it
} Violation;

// Each stale pixel is in one of these.
typedef struct {
    uint32_t reason;      // a STALE_ value
    const char *instance; // NULL if it is not known; lasts as long as the replay
    uint64_t pixels;
} Staleness;

// The arrays are stb_ds's.
typedef struct Findings {
    Violation *violations;
    Staleness *stale; // most pixels first; empty unless blames were asked for
} Findings;
