#include "support/testing.h"

#include "recorder/decimal.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static uint64_t next_random(uint64_t *seed) {
    *seed ^= *seed << 13;
    *seed ^= *seed >> 7;
    return *seed ^= *seed << 17;
}

static const char *printed(double value) {
    static char text[DECIMAL_MAX_BYTES + 1];
    *vsmtrace_print_double(text, value) = '\0';
    return text;
}

static void check_round_trip(double value) {
    double read = strtod(printed(value), NULL);
    assert_memory_equal(&read, &value, sizeof value);
}

TEST(numbers_look_as_people_write_them) {
    assert_string_equal(printed(0), "0");
    assert_string_equal(printed(-0.0), "-0");
    assert_string_equal(printed(1200), "1200");
    assert_string_equal(printed(0.1), "0.1");
    assert_string_equal(printed(-12.034), "-12.034");
    assert_string_equal(printed(0.00025), "0.00025");
    assert_string_equal(printed(1.5e-9), "15e-10");
    assert_string_equal(printed(0.1 + 0.2), "0.30000000000000004");
    assert_string_equal(printed(9007199254740991), "9007199254740991");
}

TEST(powers_of_two_and_their_neighbours_round_trip) {
    for (int exponent = -1074; exponent <= 1023; exponent++) {
        double power = ldexp(1, exponent);
        check_round_trip(power);
        check_round_trip(nextafter(power, 0));
        check_round_trip(-nextafter(power, DBL_MAX));
    }
    check_round_trip(DBL_MAX);
}

TEST(random_numbers_round_trip) {
    uint64_t seed = 1;
    for (int i = 0; i < 500000; i++) {
        double significand = (double)(next_random(&seed) >> (i % 3 ? 11 : 11 + i % 50));
        double value = ldexp(significand, (int)(next_random(&seed) % 120) - 105);
        check_round_trip(value);
        char text[DECIMAL_MAX_BYTES + 1];
        *vsmtrace_print_float(text, (float)value) = '\0';
        assert_true((float)strtod(text, NULL) == (float)value);
    }
}

TEST(short_decimals_stay_short) {
    uint64_t seed = 2;
    for (int i = 0; i < 100000; i++) {
        char text[DECIMAL_MAX_BYTES];
        snprintf(text, sizeof text, "%d.%0*d7", (int)(next_random(&seed) % 100000), 1 + i % 8,
                 (int)(next_random(&seed) % 10));
        if (strtod(text, NULL) > 1e-6)
            assert_string_equal(printed(strtod(text, NULL)), text);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_look_as_people_write_them),
        cmocka_unit_test(powers_of_two_and_their_neighbours_round_trip),
        cmocka_unit_test(random_numbers_round_trip),
        cmocka_unit_test(short_decimals_stay_short),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
