#include "base/memory.h"
#include "base/text.h"
#include "support/testing.h"

TEST(text_stays_text) {
    static const struct {
        Escape escape;
        const char *raw, *escaped;
    } cases[] = {
        {ESCAPE_TERMINAL, "é\033[2J\n\xC2\x9B", "é\\u001b[2J\\u000a\\u009b"},
        {ESCAPE_JSON, "a\"\\\t😀", "\"a\\\"\\\\\\u0009😀\""},
        {ESCAPE_JSON, "\xFF\xC0\x80\xE2\x82", "\"\uFFFD\uFFFD\uFFFD\uFFFD\uFFFD\""},
        {ESCAPE_XML, "<a b='c'>&", "&#60;a b=&#39;c&#39;&#62;&#38;"},
        {ESCAPE_MARKDOWN, "[a](b)|`", "\\[a\\](b)\\|\\`"},
        {ESCAPE_CSV, "=1+2", "'=1+2"},
        {ESCAPE_CSV, " @a,\"b\"", "\"' @a,\"\"b\"\"\""},
        {ESCAPE_CSV, "-1.5", "-1.5"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *escaped = text_escape(cases[i].raw, cases[i].escape);
        assert_string_equal(escaped, cases[i].escaped);
        free(escaped);
    }
}

TEST(the_shell_reads_a_word_back) {
    const char *word = "it's $HOME `and` \"more\" *\n";
    char *escaped = text_escape(word, ESCAPE_SHELL);
    assert_string_equal(shell_ok("printf %%s %s", escaped), word);
    free(escaped);
}

TEST(numbers_go_both_ways) {
    assert_string_equal(number_text(0.1).text, "0.1");
    assert_string_equal(number_text(0.1 + 0.2).text, "0.30000000000000004");
    assert_string_equal(number_text_grouped(-1234567.4).text, "-1,234,567");
    assert_string_equal(number_text_grouped(100000).text, "100,000");
    assert_string_equal(number_text_grouped(12.5).text, "12.50");
    assert_string_equal(number_text_grouped(0.00390625).text, "0.00391");
    static const char *const wrong[] = {"", "1x", "0x10", "inf", "nan", "1e999", "1,5"};
    double number = 0;
    for (size_t i = 0; i < COUNT_OF(wrong); i++)
        assert_false(text_to_number(wrong[i], &number));
}

TEST(only_close_names_are_suggested) {
    static const char *const cases[][2] = {{"postion", "position"}, {"ROTATOIN", "rotation"}, {"colour", ""}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Nearest nearest = {.wanted = cases[i][0]};
        nearest_offer(&nearest, "rotation");
        nearest_offer(&nearest, "position");
        assert_string_equal(nearest.best ? nearest.best : "", cases[i][1]);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_stays_text),
        cmocka_unit_test(the_shell_reads_a_word_back),
        cmocka_unit_test(numbers_go_both_ways),
        cmocka_unit_test(only_close_names_are_suggested),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
