// Exact percentiles of any number of values in bounded memory. Small values are tallied. Large ones are kept, and
// move to an unnamed temporary file once there are many.
#pragma once

#include <stdint.h>
#include <stdio.h>

// Zeroed, it is empty.
typedef struct {
    uint64_t count, max;
    uint64_t *tallies; // by value
    size_t tally_count;
    uint64_t *large; // stb_ds
    FILE *spill;
    uint64_t spilled_count;
} Distribution;

void distribution_add(Distribution *distribution, uint64_t value);
// By nearest rank: the least value that `percent` in 100 do not exceed. 0 when empty.
uint64_t distribution_percentile(const Distribution *distribution, unsigned percent);
void distribution_free(Distribution *distribution);
