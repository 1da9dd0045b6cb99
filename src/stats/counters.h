// The counter table, and one frame's values.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef enum {
#define COUNTER(id, group, name, unit, scale, meaning) COUNTER_##id,
#include "stats/counters.def"
#undef COUNTER
    COUNTER_COUNT
} CounterId;

typedef struct {
    int64_t frame;
    const char *mark; // NULL before the first
    uint64_t counters[COUNTER_COUNT];
    uint64_t depth_hash;
} FrameStats;

// Which optional parts a run's frames have.
typedef struct {
    bool shading, stale, depth_hash;
} StatsParts;
