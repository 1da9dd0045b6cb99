// Which counters work.cost is made of. The weights are shared with the shaders.
#pragma once

#include "common/cost.h"
#include "stats/counters.h"

// What one more of a counter adds, in picoseconds.
static inline uint32_t cost_weight(CounterId counter) {
    switch (counter) {
    case COUNTER_WORK_STATIC_TRIANGLES:
    case COUNTER_WORK_DYNAMIC_TRIANGLES:
        return COST_OF_TRIANGLE;
    case COUNTER_WORK_DEFORMING_TRIANGLES:
        return COST_OF_DEFORMING_TRIANGLE;
    case COUNTER_WORK_MASKED_TRIANGLES:
        return COST_OF_MASKED_TRIANGLE;
    case COUNTER_WORK_TEXELS:
        return COST_OF_TEXEL;
    case COUNTER_WORK_MASKED_TEXELS:
        return COST_OF_MASKED_TEXEL;
    case COUNTER_WORK_HZB_PAGES:
        return COST_OF_HZB;
    case COUNTER_PAGES_CLEARED:
        return COST_OF_CLEAR;
    case COUNTER_PAGES_SEEDED:
        return COST_OF_SEED;
    case COUNTER_PAGES_MERGED:
        return COST_OF_MERGE;
    case COUNTER_SHADING_TAPS:
        return COST_OF_TAP;
    case COUNTER_SHADING_RAYS:
        return COST_OF_RAY;
    default:
        return 0;
    }
}

// These count only in a run that asks for the `shading` group.
static inline bool is_cost_of_projection(CounterId counter) {
    return counter == COUNTER_SHADING_TAPS || counter == COUNTER_SHADING_RAYS;
}
