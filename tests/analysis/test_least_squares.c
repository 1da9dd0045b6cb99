#include "support/testing.h"

#include "analysis/least_squares.h"

#include <math.h>
#include <stdlib.h>

enum { TERMS = 7, SAMPLES = 40 };

// The problem is convex, so weights are best exactly when none can move in a direction that lowers the error.
TEST(no_allowed_move_lowers_the_error) {
    int at_zero = 0, above_zero = 0;
    srand48(1);
    for (int trial = 0; trial < 300; trial++) {
        NormalEquations equations = {.terms = TERMS};
        double x[SAMPLES][MAX_TERMS], y[SAMPLES] = {0}, truth[TERMS], weights[MAX_TERMS];
        for (int term = 0; term < TERMS; term++)
            truth[term] = drand48() - 0.3;
        for (int i = 0; i < SAMPLES; i++) {
            double common = 3 * drand48();
            for (int term = 0; term < TERMS; term++) {
                bool is_sum = term == TERMS - 1 && trial % 2;
                x[i][term] = is_sum ? x[i][0] + x[i][1] : (common + drand48()) * pow(10, term);
                y[i] += truth[term] * x[i][term] / pow(10, term) + 0.1 * drand48();
            }
            equations_add_sample(&equations, x[i], y[i], 1);
        }
        equations_solve(&equations, weights);
        double reported = equations_miss(&equations, weights), squares = 0, slopes[TERMS] = {0};
        for (int i = 0; i < SAMPLES; i++) {
            double residual = y[i];
            for (int term = 0; term < TERMS; term++)
                residual -= weights[term] * x[i][term];
            squares += residual * residual;
            for (int term = 0; term < TERMS; term++)
                slopes[term] += residual * x[i][term] / sqrt(equations.xx[term][term]);
        }
        assert_near(reported, squares, 1e-8);
        for (int term = 0; term < TERMS; term++) {
            assert_true(weights[term] >= 0);
            assert_near(weights[term] > 0 ? slopes[term] : fmax(0, slopes[term]), 0, 1e-7);
            (*(weights[term] > 0 ? &above_zero : &at_zero))++;
        }
        assert_int_equal(equations_own_part(&equations, 0) == 0, trial % 2);
    }
    assert_true(at_zero > 300 && above_zero > 300);
}

TEST(beside_a_constant_a_terms_own_part_is_its_spread) {
    NormalEquations equations = {.terms = 2};
    for (int x = 1; x <= 5; x++)
        equations_add_sample(&equations, (double[]){1, x}, 0, 1);
    assert_near(equations_own_part(&equations, 1), 4 + 1 + 0 + 1 + 4, 1e-12);
}

// y = 2 + 3 a + 6 b, in samples where a and b are unrelated and have a mean of 1.
TEST(given_weights_stay_and_a_shared_scale_is_found) {
    NormalEquations equations = {.terms = 3};
    for (int a = 0; a <= 2; a++)
        for (int b = 0; b <= 2; b++)
            equations_add_sample(&equations, (double[]){1, a, b}, 2 + 3 * a + 6 * b, 0.5);
    assert_near(equations_solve_scale(&equations, (double[MAX_TERMS]){0, 10, 20}), 0.3, 1e-12);
    assert_near(equations_solve_scale(&equations, (double[MAX_TERMS]){0, 1, 1}), 4.5, 1e-12);
    double weights[MAX_TERMS] = {9, 1, 9};
    equations_solve_rest(&equations, (bool[MAX_TERMS]){[1] = true}, weights);
    assert_near(weights[0], 4, 1e-12);
    assert_near(weights[1], 1, 0);
    assert_near(weights[2], 6, 1e-12);
    assert_near(equations_miss(&equations, weights), 0.5 * 6 * 2 * 2, 1e-9);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_allowed_move_lowers_the_error),
        cmocka_unit_test(beside_a_constant_a_terms_own_part_is_its_spread),
        cmocka_unit_test(given_weights_stay_and_a_shared_scale_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
