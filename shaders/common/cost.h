// work.cost: a weighted sum of counters, in nanoseconds of an H100. docs/counters.md has the formula.
#ifndef COMMON_COST_H
#define COMMON_COST_H

// In picoseconds, as scripts/fit-cost prints them.
#define COST_OF_TRIANGLE 31u
#define COST_OF_DEFORMING_TRIANGLE 9u
#define COST_OF_MASKED_TRIANGLE 1891u
#define COST_OF_TEXEL 6u
#define COST_OF_MASKED_TEXEL 1u
#define COST_OF_HZB 25106u
#define COST_OF_CLEAR 19231u
#define COST_OF_SEED 46427u
#define COST_OF_MERGE 64737u
#define COST_OF_TAP 21u
#define COST_OF_RAY 3u

#define PICOSECONDS_PER_COST 1000u // a frame's sum is rounded up

#endif
