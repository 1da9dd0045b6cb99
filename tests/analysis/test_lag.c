#include "support/testing.h"

#include "analysis/lag.h"

#include <stdlib.h>

enum { MOST_FRAMES = 200 };

static int lag_between(const double *run, const double *capture, int frames) {
    LagTrial trials[MAX_LAG + 1] = {0};
    for (int lag = 0; lag <= MAX_LAG; lag++)
        for (int i = 1; i + lag < frames; i++)
            lag_trial_add(&trials[lag], run[i] - run[i - 1], capture[i + lag] - capture[i + lag - 1]);
    return lag_choose(trials);
}

TEST(chance_gives_a_lag_in_under_one_case_of_a_hundred) {
    srand48(1);
    for (int frames = 8; frames <= MOST_FRAMES; frames *= 2) {
        int found = 0;
        for (int trial = 0; trial < 1000; trial++) {
            double run[MOST_FRAMES], capture[MOST_FRAMES];
            for (int i = 0; i < frames; i++) {
                run[i] = drand48();
                capture[i] = drand48();
            }
            found += lag_between(run, capture, frames) != NO_LAG;
        }
        assert_in_range(found, 0, 9);
    }
}

TEST(a_lag_must_beat_none_clearly) {
    srand48(1);
    for (int trial = 0; trial < 100; trial++) {
        // The steps of a slow wave agree under every lag.
        double run[MOST_FRAMES], capture[MOST_FRAMES];
        for (int i = 0; i < MOST_FRAMES; i++) {
            run[i] = sin(i / 40.0);
            capture[i] = run[i] + 0.05 * drand48();
        }
        assert_true(lag_between(run, capture, MOST_FRAMES) <= 0);
    }
}

TEST(one_spike_on_each_side_is_no_evidence) {
    double run[MOST_FRAMES] = {[20] = 500}, capture[MOST_FRAMES] = {[25] = 9};
    assert_int_equal(lag_between(run, capture, MOST_FRAMES), NO_LAG);
    run[50] = run[90] = 500;
    capture[55] = capture[95] = 9;
    assert_int_equal(lag_between(run, capture, MOST_FRAMES), 5);
}

TEST(of_equal_lags_the_shortest_wins) {
    double run[MOST_FRAMES], capture[MOST_FRAMES];
    for (int i = 0; i < MOST_FRAMES; i++) {
        run[i] = (i + 1) % 3;
        capture[i] = i % 3;
    }
    assert_int_equal(lag_between(run, capture, MOST_FRAMES), 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(chance_gives_a_lag_in_under_one_case_of_a_hundred),
        cmocka_unit_test(a_lag_must_beat_none_clearly),
        cmocka_unit_test(one_spike_on_each_side_is_no_evidence),
        cmocka_unit_test(of_equal_lags_the_shortest_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
