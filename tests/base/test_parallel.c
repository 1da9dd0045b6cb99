#include "base/parallel.h"
#include "support/testing.h"

#include <stdatomic.h>
#include <unistd.h>

enum { SIDE = 24 };

static atomic_int visits[SIDE][SIDE], running, most_running;

static void visit_cell(void *row, size_t column) {
    int now = ++running;
    for (int most = most_running; now > most && !atomic_compare_exchange_weak(&most_running, &most, now);)
        ;
    usleep(50);
    ((atomic_int *)row)[column]++;
    running--;
}

static void visit_row(void *unused, size_t row) {
    (void)unused;
    parallel_for(SIDE, visit_cell, visits[row]);
}

TEST(nested_loops_visit_everything_once_within_the_thread_count) {
    parallel_set_thread_count(3);
    parallel_for(0, visit_row, NULL);
    parallel_for(SIDE, visit_row, NULL);
    for (int i = 0; i < SIDE * SIDE; i++)
        assert_int_equal(visits[i / SIDE][i % SIDE], 1);
    assert_in_range(most_running, 2, 3);
}

static bool fail_from_five(void *unused, size_t index, Error *error) {
    (void)unused;
    usleep(index == 5 ? 20000 : 0);
    return index < 5 || fail_input(error, "%zu", index);
}

TEST(the_error_is_that_of_the_lowest_index) {
    parallel_set_thread_count(3);
    Error error;
    assert_true(parallel_try(5, fail_from_five, NULL, &error));
    assert_false(parallel_try(SIDE, fail_from_five, NULL, &error));
    assert_string_equal(error.message, "5");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(nested_loops_visit_everything_once_within_the_thread_count),
                                       cmocka_unit_test(the_error_is_that_of_the_lowest_index)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
