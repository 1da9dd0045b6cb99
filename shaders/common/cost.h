// work.cost: a weighted sum of counters, in nanoseconds of an H100. docs/counters.md has the formula.
#ifndef COMMON_COST_H
#define COMMON_COST_H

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

#endif
