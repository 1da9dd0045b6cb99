#include "base/json_reader.h"
#include "base/memory.h"
#include "support/testing.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

static Arena arena;
static Error error;

static Json json_of(const char *text) {
    arena_reset(&arena);
    return (Json){text, text + strlen(text), &arena, &error};
}

static bool is_valid(const char *text) {
    Json json = json_of(text);
    return json_skip(&json) && json_peek(&json) == '\0';
}

static void check_against_strtod(const char *text) {
    Json json = json_of(text);
    double value = NAN, expected = strtod(text, NULL);
    assert_true(json_number(&json, &value));
    assert_ptr_equal(json.at, json.end);
    if (value != expected || signbit(value) != signbit(expected))
        fail_msg("%s gave %a, not %a", text, value, expected);
}

TEST(numbers_round_like_strtod) {
    static const char *const edges[] = {"0",
                                        "-0",
                                        "-0.0",
                                        "9007199254740993",
                                        "9007199254740995",
                                        "9999999999999999999",
                                        "18446744073709551616",
                                        "0.9999999999999999999",
                                        "0.00000000000000000000000000001",
                                        "4.9e-324",
                                        "1E+2",
                                        "1e-999",
                                        "4503599627370496.5",
                                        "4503599627370497.5",
                                        "1.7976931348623157e308"};
    for (size_t i = 0; i < COUNT_OF(edges); i++)
        check_against_strtod(edges[i]);
    unsigned short seed[3] = {1, 2, 3};
    for (int i = 0; i < 300000; i++) {
        char text[64];
        double size = pow(10, (double)(nrand48(seed) % 22 - 5));
        snprintf(text, sizeof text, "%.*f", (int)(nrand48(seed) % 22), (erand48(seed) - 0.5) * size);
        check_against_strtod(text);
        // Exactly half-way between two doubles, and just to either side.
        uint64_t whole = (UINT64_C(1) << 51U) + (uint64_t)(erand48(seed) * 0x1p51);
        snprintf(text, sizeof text, "%" PRIu64 ".%d", whole, (i % 2 ? 249 : 749) + i % 3);
        check_against_strtod(text);
    }
}

TEST(the_grammar_is_strict) {
    static const char *const bad[] = {"01",
                                      "1.",
                                      ".5",
                                      "+1",
                                      "-",
                                      "1e",
                                      "1e+",
                                      "1e999",
                                      "NaN",
                                      "0x10",
                                      "[1,]",
                                      "[,1]",
                                      "[1 2]",
                                      "[",
                                      "{\"a\"}",
                                      "{\"a\":1,}",
                                      "{a:1}",
                                      "{\"a\":1]",
                                      "tru",
                                      "True",
                                      "\"a",
                                      "\"\\",
                                      "\"\\x\"",
                                      "\"\\u12\"",
                                      "\"\\u0000\"",
                                      "\"\t\"",
                                      "\"\\ud800\"",
                                      "\"\\udc00\\ud800\"",
                                      "\"\xe9\"",
                                      "\"\xc0\xaf\"",
                                      "\"\xed\xa0\x80\"",
                                      "\"\xf4\x90\x80\x80\"",
                                      "\"\x80\"",
                                      ""};
    static const char *const good[] = {"[]", "{}", " [ 1 , { \"a\" : [ null , true ] } , false ] ", "-1.5e-3", "\"\""};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        if (is_valid(bad[i]))
            fail_msg("accepted %s", bad[i]);
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(is_valid(good[i]));
}

TEST(strings_are_decoded) {
    Json json = json_of("\"a\\\"\\\\\\/\\n\\u00e9\\u2764\\ud83d\\ude00é❤😀\"");
    const char *text;
    size_t length;
    assert_true(json_string(&json, &text, &length));
    assert_string_equal(text, "a\"\\/\né❤😀é❤😀");
    assert_int_equal(length, 23);
}

TEST(nesting_stops_at_its_limit) {
    for (int depth = MAX_JSON_DEPTH; depth <= MAX_JSON_DEPTH + 1; depth++) {
        char text[2 * MAX_JSON_DEPTH + 3] = {0};
        memset(text, '[', depth);
        memset(text + depth, ']', depth);
        assert_int_equal(is_valid(text), depth == MAX_JSON_DEPTH);
    }
    assert_contains(error.message, "limit of 32");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(numbers_round_like_strtod),
        cmocka_unit_test(the_grammar_is_strict),
        cmocka_unit_test(strings_are_decoded),
        cmocka_unit_test(nesting_stops_at_its_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
