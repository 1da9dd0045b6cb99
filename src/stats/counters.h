// The counter table, and one frame's values.
#pragma once

#include "base/error.h"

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

typedef struct {
    const char *group, *name, *full_name, *unit, *meaning;
    uint32_t scale;
} CounterInfo;

extern const CounterInfo counter_table[COUNTER_COUNT];

#define DEPTH_HASH_NAME "hash.depth"

// What a run or a file has.
typedef struct {
    bool has[COUNTER_COUNT];
    bool depth_hash;
} CounterSet;

CounterSet counter_set_of(StatsParts parts);
// Takes "group.name" in any case. COUNTER_COUNT if there is none.
CounterId counter_find(const char *full_name);
// The same, but it fails if there is none.
bool counter_parse(const char *full_name, CounterId *id, Error *error);
// The most similar full name, or NULL.
const char *counter_nearest(const char *full_name);
// The option of `run` that adds the counter, or NULL if it is always there.
const char *counter_option(CounterId id);

static inline double counter_value(const FrameStats *frame, CounterId id) {
    return (double)frame->counters[id] / counter_table[id].scale;
}
