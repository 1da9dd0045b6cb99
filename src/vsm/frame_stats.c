// Sums a frame's counters, as the device left them, and adds those that follow from the others.
#include "base/memory.h"
#include "vsm/frame.h"

// work.cost is in nanoseconds of an H100; docs/counters.md gives the fit. The weights are in picoseconds.
static const struct {
    CounterId counter;
    uint64_t weight;
} cost_weights[] = {
    {COUNTER_WORK_STATIC_TRIANGLES, 44}, {COUNTER_WORK_DYNAMIC_TRIANGLES, 44}, {COUNTER_WORK_TEXELS, 7},
    {COUNTER_WORK_HZB_PAGES, 25500},     {COUNTER_PAGES_CLEARED, 20500},       {COUNTER_PAGES_SEEDED, 47000},
    {COUNTER_PAGES_MERGED, 54600},
};

static uint64_t wide(uvec2 words) {
    return (uint64_t)words.y << 32 | words.x;
}

FrameStats frame_stats(const Frame *frame, const CacheFrame *cache) {
    const Control *control = cache->pass.result;
    FrameStats stats = {.frame = frame->number, .mark = frame->mark, .depth_hash = wide(control->depth_hash)};
    uint64_t *counters = stats.counters;
    for (uint32_t bank = 0; bank < BANK_COUNT; bank++)
        for (int id = 0; id < COUNTER_COUNT; id++)
            counters[id] += wide(control->counters[bank][id]);

    uint64_t drawn = counters[COUNTER_NON_NANITE_DRAWN];
    counters[COUNTER_NON_NANITE_OVER_INSTANCE_LIMIT] = drawn - MIN(drawn, cache->instance_limit);
    uint64_t picoseconds = 0;
    for (size_t i = 0; i < COUNT_OF(cost_weights); i++)
        picoseconds += counters[cost_weights[i].counter] * cost_weights[i].weight;
    counters[COUNTER_WORK_COST] = (picoseconds + 999) / 1000;
    return stats;
}
