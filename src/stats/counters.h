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

typedef struct {
    const char *group, *name, *full_name, *unit, *meaning;
    uint32_t scale;
} CounterInfo;

extern const CounterInfo counter_table[COUNTER_COUNT];

#define DEPTH_HASH_NAME "hash.depth"
// Goes with every table that shows work.cost.
#define COST_UNIT_NOTE "Cost is in nanoseconds of an H100."

// What a run or a file has.
typedef struct {
    bool has[COUNTER_COUNT];
    bool depth_hash;
} CounterSet;

// Which optional parts a run's frames have.
typedef struct {
    bool shading, stale, depth_hash, error;
    CounterSet only; // unless it is empty, all that they have; see stats_parts_choose()
} StatsParts;

CounterSet counter_set_of(StatsParts parts);
bool counter_set_is_empty(const CounterSet *set);
bool counter_set_has_any_of(const CounterSet *set, const char *group);
// The first counter that the set lacks and a plain run has, or COUNTER_COUNT.
CounterId counter_set_first_lacking(const CounterSet *set);
// These take any case, and return whether there is such a thing. The second also takes hash.depth.
bool counter_set_add_group(CounterSet *set, const char *group);
bool counter_set_add_name(CounterSet *set, const char *full_name);
// Takes counters and groups, separated by commas or blanks.
bool counter_set_add_list(CounterSet *set, const char *list, Error *error);
// The counter that best stands for the work of a frame, or COUNTER_COUNT if none does.
CounterId counter_set_work(const CounterSet *set);

// Takes "group.name" in any case. COUNTER_COUNT if there is none.
CounterId counter_find(const char *full_name);
// The same, but it fails if there is none.
bool counter_parse(const char *full_name, CounterId *id, Error *error);
// The most similar full name, or NULL.
const char *counter_nearest(const char *full_name);
// The option of `run` that adds the counter, or NULL if a plain run has it.
const char *counter_option(CounterId id);

static inline double counter_value(const FrameStats *frame, CounterId id) {
    return (double)frame->counters[id] / counter_table[id].scale;
}
