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

static uint64_t joined(uvec2 words) {
    return (uint64_t)words.y << 32 | words.x;
}

static void add_bank(uint64_t *counters, const CounterBank *bank, const Control *control) {
    for (uint32_t copy = 0; copy < (bank->stride ? COUNTER_COPIES : 1); copy++)
        for (uint32_t i = 0; i < bank->counter_count; i++)
            counters[bank->first_counter + i] += joined(control->counters[bank->first_slot + copy * bank->stride + i]);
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
