#include "base/memory.h"
#include "stats/distribution.h"
#include "support/testing.h"

static int compare(const void *a, const void *b) {
    uint64_t left = *(const uint64_t *)a;
    uint64_t right = *(const uint64_t *)b;
    return (left > right) - (left < right);
}

static void check_against_sorting(size_t count, int bits) {
    Distribution distribution = {0};
    uint64_t *values = NEW_ARRAY(uint64_t, count);
    uint64_t random = count;
    for (size_t i = 0; i < count; i++) {
        random = random * 6364136223846793005U + 1442695040888963407U;
        values[i] = random >> (64 - bits);
        distribution_add(&distribution, values[i]);
    }
    qsort(values, count, sizeof *values, compare);
    static const unsigned percents[] = {1, 50, 95, 99, 100};
    for (size_t i = 0; i < COUNT_OF(percents); i++) {
        size_t rank = 1;
        while (rank * 100 < percents[i] * count)
            rank++;
        assert_int_equal(distribution_percentile(&distribution, percents[i]), values[rank - 1]);
    }
    assert_true(arrlenu(distribution.large) < 20000);
    distribution_free(&distribution);
    free(values);
}

TEST(percentiles_equal_those_of_a_sorted_list) {
    static const size_t counts[] = {1, 2, 19, 20, 21, 100, 4096, 4097, 16384, 50001};
    static const int widths[] = {1, 8, 15, 24, 37, 64};
    for (size_t i = 0; i < COUNT_OF(counts); i++)
        for (size_t j = 0; j < COUNT_OF(widths); j++)
            check_against_sorting(counts[i], widths[j]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(percentiles_equal_those_of_a_sorted_list)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
