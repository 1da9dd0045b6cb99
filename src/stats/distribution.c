#include "stats/distribution.h"

#include "base/file.h"
#include "base/maths.h"
#include "base/memory.h"

#include <string.h>

enum { TALLY_LIMIT = 1 << 14, SPILL_BATCH = 1 << 14, DIGIT_BITS = 12, DIGIT_VALUES = 1 << DIGIT_BITS };

static void grow_tallies(Distribution *distribution, uint64_t value) {
    size_t before = distribution->tally_count;
    distribution->tally_count = MIN(2 * value + 1, TALLY_LIMIT);
    distribution->tallies = reallocate(distribution->tallies, distribution->tally_count * sizeof(uint64_t));
    memset(distribution->tallies + before, 0, (distribution->tally_count - before) * sizeof(uint64_t));
}

// Values that cannot be written just stay in memory.
static void spill(Distribution *distribution) {
    if (!distribution->spill)
        distribution->spill = tmpfile();
    size_t bytes = arrlenu(distribution->large) * sizeof(uint64_t);
    uint64_t offset = distribution->spilled_count * sizeof(uint64_t);
    if (distribution->spill && file_write_at(distribution->spill, offset, distribution->large, bytes)) {
        distribution->spilled_count += arrlenu(distribution->large);
        arrclear(distribution->large);
    }
}

void distribution_add(Distribution *distribution, uint64_t value) {
    distribution->count++;
    distribution->max = MAX(distribution->max, value);
    if (value < TALLY_LIMIT) {
        if (value >= distribution->tally_count)
            grow_tallies(distribution, value);
        distribution->tallies[value]++;
        return;
    }
    arrput(distribution->large, value);
    if (arrlenu(distribution->large) == SPILL_BATCH)
        spill(distribution);
}

// One pass of a radix selection: how often each digit at `shift` follows the digits found so far.
typedef struct {
    uint64_t found;
    int shift;
    uint64_t tallies[DIGIT_VALUES];
} DigitPass;

static void tally_digits(DigitPass *pass, const uint64_t *values, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (values[i] >> pass->shift >> DIGIT_BITS == pass->found)
            pass->tallies[values[i] >> pass->shift & (DIGIT_VALUES - 1)]++;
}

static void tally_spilled(const Distribution *distribution, DigitPass *pass) {
    uint64_t *batch = NEW_ARRAY(uint64_t, SPILL_BATCH);
    size_t bytes = SPILL_BATCH * sizeof *batch;
    for (uint64_t first = 0; first < distribution->spilled_count; first += SPILL_BATCH) {
        if (!file_read_at(distribution->spill, first * sizeof *batch, batch, bytes)) {
            perror("vsmsim: cannot read a temporary file");
            _Exit(STATUS_SYSTEM_FAILED);
        }
        tally_digits(pass, batch, SPILL_BATCH);
    }
    free(batch);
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
    DigitPass pass = {0};
    while (distribution->max >> pass.shift >> DIGIT_BITS)
        pass.shift += DIGIT_BITS;
    for (; pass.shift >= 0; pass.shift -= DIGIT_BITS) {
        memset(pass.tallies, 0, sizeof pass.tallies);
        tally_digits(&pass, distribution->large, arrlenu(distribution->large));
        tally_spilled(distribution, &pass);
        pass.found = pass.found << DIGIT_BITS | find_rank(pass.tallies, DIGIT_VALUES, &rank);
    }
    return pass.found;
}

void distribution_free(Distribution *distribution) {
    free(distribution->tallies);
    arrfree(distribution->large);
    if (distribution->spill)
        fclose(distribution->spill);
    *distribution = (Distribution){0};
}
