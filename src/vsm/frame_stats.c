#include "vsm/frame_stats.h"

#include "base/memory.h"

// work.cost is in nanoseconds of an H100; docs/counters.md gives the fit. The weights are in picoseconds.
static const struct {
    CounterId counter;
    uint64_t weight;
} cost_weights[] = {
    {COUNTER_WORK_STATIC_TRIANGLES, 44}, {COUNTER_WORK_DYNAMIC_TRIANGLES, 44}, {COUNTER_WORK_TEXELS, 7},
    {COUNTER_WORK_HZB_PAGES, 25500},     {COUNTER_PAGES_CLEARED, 20500},       {COUNTER_PAGES_SEEDED, 47000},
    {COUNTER_PAGES_MERGED, 54600},
};

// Which pages are mapped, and why one is new, never depends on what a page holds.
static const CounterId counted_without_drawing[] = {
    COUNTER_PAGES_POOL,        COUNTER_PAGES_REQUESTED,
    COUNTER_PAGES_COARSE,      COUNTER_PAGES_MAPPED,
    COUNTER_PAGES_OVERFLOW,    COUNTER_PAGES_NEW,
    COUNTER_LRU_RETAINED,      COUNTER_LRU_FREE,
    COUNTER_LRU_REVIVED,       COUNTER_LRU_EVICTED,
    COUNTER_LRU_EXPIRED,       COUNTER_LRU_DROPPED,
    COUNTER_LRU_CHURN,         COUNTER_CAUSES_CACHE_OFF,
    COUNTER_CAUSES_POOL_RESET, COUNTER_CAUSES_LIGHT_MOVED,
    COUNTER_CAUSES_EVICTED,    COUNTER_CAUSES_EXPIRED,
    COUNTER_CAUSES_FIRST_USE,  COUNTER_MAPS_FULL,
    COUNTER_MAPS_SINGLE_PAGE,  COUNTER_RESOLUTION_GLOBAL_BIAS,
};

CounterSet counters_with_inputs(CounterSet set) {
    for (size_t i = 0; i < COUNT_OF(cost_weights); i++)
        set.has[cost_weights[i].counter] |= set.has[COUNTER_WORK_COST];
    set.has[COUNTER_NON_NANITE_DRAWN] |= set.has[COUNTER_NON_NANITE_OVER_INSTANCE_LIMIT];
    return set;
}

bool counters_need_drawing(const CounterSet *set) {
    CounterSet others = *set;
    for (size_t i = 0; i < COUNT_OF(counted_without_drawing); i++)
        others.has[counted_without_drawing[i]] = false;
    return !counter_set_is_empty(&others);
}

static uint64_t joined(uvec2 words) {
    return (uint64_t)words.y << 32 | words.x;
}

static void add_bank(uint64_t *counters, const CounterBank *bank, const Control *control) {
    for (uint32_t copy = 0; copy < (bank->stride ? COUNTER_COPIES : 1); copy++)
        for (uint32_t i = 0; i < bank->counter_count; i++)
            counters[bank->first_counter + i] += joined(control->counters[bank->first_sum + copy * bank->stride + i]);
}

FrameStats frame_stats(const Frame *frame, size_t configuration) {
    const TargetFrame *pools = &frame->targets[POOL_SET];
    const Control *own = &pools->results[configuration];
    const Control *leader = own->drawn_by ? &pools->results[own->drawn_by - 1] : own;
    FrameStats stats = {.frame = frame->number, .mark = frame->mark, .depth_hash = joined(own->depth_hash)};
    uint64_t *counters = stats.counters;
    for (size_t i = 0; i < arrlenu(pools->set->banks); i++)
        add_bank(counters, &pools->set->banks[i], pools->set->banks[i].by_leader ? leader : own);

    uint64_t drawn = counters[COUNTER_NON_NANITE_DRAWN];
    counters[COUNTER_NON_NANITE_OVER_INSTANCE_LIMIT] = drawn - MIN(drawn, frame->caches[configuration].instance_limit);
    uint64_t picoseconds = 0;
    for (size_t i = 0; i < COUNT_OF(cost_weights); i++)
        picoseconds += counters[cost_weights[i].counter] * cost_weights[i].weight;
    counters[COUNTER_WORK_COST] = (picoseconds + 999) / 1000;
    return stats;
}
