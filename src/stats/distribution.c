#include "stats/distribution.h"

#include "base/file.h"
#include "base/maths.h"
#include "base/memory.h"

#include <string.h>

enum { TALLY_LIMIT = 1 << 14, SPILL_BLOCK = 1 << 14, DIGIT_BITS = 8, DIGIT_VALUES = 1 << DIGIT_BITS };
// Up to this many values take less memory as a list than as wide tallies.
enum { FEW_VALUES = 1 << 12, TALLY_LIMIT_OF_FEW = 1 << 7 };

static uint64_t tally_limit(const Distribution *distribution) {
    return distribution->count <= FEW_VALUES ? TALLY_LIMIT_OF_FEW : TALLY_LIMIT;
}

static void grow_tallies(Distribution *distribution, uint64_t value) {
    size_t before = distribution->tally_count;
    distribution->tally_count = MIN(2 * value + 1, tally_limit(distribution));
    distribution->tallies = reallocate(distribution->tallies, distribution->tally_count * sizeof(uint64_t));
    memset(distribution->tallies + before, 0, (distribution->tally_count - before) * sizeof(uint64_t));
}

// Values that cannot be written just stay in memory.
static void spill(Distribution *distribution) {
    if (!distribution->spill)
        distribution->spill = file_temporary();
    size_t bytes = arrlenu(distribution->large) * sizeof(uint64_t);
    uint64_t offset = distribution->spilled_count * sizeof(uint64_t);
    if (distribution->spill && file_write_at(distribution->spill, offset, distribution->large, bytes)) {
        distribution->spilled_count += arrlenu(distribution->large);
        arrclear(distribution->large);
    }
}

static void keep(Distribution *distribution, uint64_t value) {
    if (value < tally_limit(distribution)) {
        if (value >= distribution->tally_count)
            grow_tallies(distribution, value);
        distribution->tallies[value]++;
        return;
    }
    arrput(distribution->large, value);
    if (arrlenu(distribution->large) == SPILL_BLOCK)
        spill(distribution);
}

static void keep_anew(Distribution *distribution) {
    uint64_t *listed = distribution->large;
    distribution->large = NULL;
    for (size_t i = 0; i < arrlenu(listed); i++)
        keep(distribution, listed[i]);
    arrfree(listed);
}

void distribution_add(Distribution *distribution, uint64_t value) {
    if (distribution->count++ == FEW_VALUES)
        keep_anew(distribution);
    distribution->max = MAX(distribution->max, value);
    keep(distribution, value);
}

// One scan of a radix selection: how often each digit at `shift` follows the digits found so far.
typedef struct {
    uint64_t found;
    int shift;
    uint64_t tallies[DIGIT_VALUES];
} DigitScan;

static void tally_digits(DigitScan *scan, const uint64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] >> scan->shift >> DIGIT_BITS == scan->found)
            scan->tallies[values[i] >> scan->shift & (DIGIT_VALUES - 1)]++;
}

static void tally_spilled(const Distribution *distribution, DigitScan *scan) {
    uint64_t *block = NEW_ARRAY(uint64_t, SPILL_BLOCK);
    size_t bytes = SPILL_BLOCK * sizeof *block;
    for (uint64_t first = 0; first < distribution->spilled_count; first += SPILL_BLOCK) {
        if (!file_read_at(distribution->spill, first * sizeof *block, block, bytes)) {
            perror("vsmsim: cannot read a temporary file");
            _Exit(STATUS_SYSTEM_FAILED);
        }
        tally_digits(scan, block, SPILL_BLOCK);
    }
    free(block);
}

// The index whose tally holds the value of that rank, or `count`. Leaves the rank within what remains.
static size_t find_rank(const uint64_t *tallies, size_t count, uint64_t *rank) {
    size_t index = 0;
    for (; index<count && * rank> tallies[index]; index++)
        *rank -= tallies[index];
    return index;
}

uint64_t distribution_percentile(const Distribution *distribution, unsigned percent) {
    if (distribution->count == 0)
        return 0;
    uint64_t rank = (distribution->count * percent + 99) / 100;
    size_t small = find_rank(distribution->tallies, distribution->tally_count, &rank);
    if (small < distribution->tally_count)
        return small;
    DigitScan scan = {0};
    while (distribution->max >> scan.shift >> DIGIT_BITS)
        scan.shift += DIGIT_BITS;
    for (; scan.shift >= 0; scan.shift -= DIGIT_BITS) {
        memset(scan.tallies, 0, sizeof scan.tallies);
        tally_digits(&scan, distribution->large, arrlenu(distribution->large));
        if (distribution->spilled_count)
            tally_spilled(distribution, &scan);
        scan.found = scan.found << DIGIT_BITS | find_rank(scan.tallies, DIGIT_VALUES, &rank);
    }
    return scan.found;
}

void distribution_free(Distribution *distribution) {
    free(distribution->tallies);
    arrfree(distribution->large);
    if (distribution->spill)
        fclose(distribution->spill);
    *distribution = (Distribution){0};
}
