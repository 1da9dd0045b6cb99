#include "vsm/frame_stats.h"

#include "base/memory.h"
#include "stats/cost.h"
#include "vsm/pipeline.h"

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
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        set.has[id] |= set.has[COUNTER_WORK_COST] && cost_weight(id) && !is_cost_of_projection(id);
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

// Pictures and verification project too, which is no part of the cost.
static uint64_t cost_of(const uint64_t *counters, const CounterSet *wanted) {
    uint64_t picoseconds = 0;
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        if (wanted->has[id] || !is_cost_of_projection(id))
            picoseconds += counters[id] * cost_weight(id);
    return (picoseconds + PICOSECONDS_PER_COST - 1) / PICOSECONDS_PER_COST;
}

uint64_t cost_of_drawing(const uint64_t *counters) {
    return cost_of(counters, &(CounterSet){0});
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
    const Uniforms *uniforms = &pools->block.configurations[configuration];
    for (uint32_t round = 0; round < ROUND_COUNT && uniforms->target.map_count; round++)
        counters[COUNTER_WORK_ROUNDS] += (uniforms->rules.flags & rule_of_round(round)) == rule_of_round(round);
    counters[COUNTER_WORK_COST] = cost_of(counters, &frame->pipeline->options.counters);
    return stats;
}
