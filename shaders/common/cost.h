// work.cost: a weighted sum of counters, in nanoseconds of an H100. docs/counters.md has the formula.
#ifndef COMMON_COST_H
#define COMMON_COST_H

#include "common/shared.h"
#ifndef VULKAN
#include "stats/counters.h"
#endif

// In picoseconds, as scripts/fit-cost prints them.
#define COST_OF_TRIANGLE 44u
#define COST_OF_DEFORMING_TRIANGLE 4u
#define COST_OF_MASKED_TRIANGLE 1200u
#define COST_OF_TEXEL 7u
#define COST_OF_MASKED_TEXEL 6u
#define COST_OF_HZB 25500u
#define COST_OF_CLEAR 20500u
#define COST_OF_SEED 47000u
#define COST_OF_MERGE 54600u
#define COST_OF_TAP 12u
#define COST_OF_RAY 10u

#define PICOSECONDS_PER_COST 1000u // a frame's sum is rounded up

// What one more of a counter adds, in picoseconds.
SHARED_FUNCTION uint cost_weight(uint counter) {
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
        return 0u;
    }
}

// These count only in a run that asks for the `shading` group.
SHARED_FUNCTION bool is_cost_of_projection(uint counter) {
    return counter == COUNTER_SHADING_TAPS || counter == COUNTER_SHADING_RAYS;
}

#endif
