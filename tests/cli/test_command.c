#include "base/memory.h"
#include "cli/help.h"
#include "cli/replay_options.h"
#include "support/testing.h"

#include <wordexp.h>

static const Option own_options[] = {{"output", OPTION_TEXT, "FILE", .letter = 'o', .required = true}, {0}};
static const Command sample = {"sample", "TRACE", 1, 1, .options = {own_options, REPLAY_OPTION_TABLES}};

static Error error;
static wordexp_t words;
static Arguments arguments;

static bool parse(const Command *command, const char *line) {
    arguments_free(&arguments);
    wordfree(&words);
    assert_int_equal(wordexp(line, &words, WRDE_NOCMD), 0);
    return arguments_parse(&arguments, command, words.we_wordv, words.we_wordc, &error);
}

TEST(options_come_in_any_order_and_spelling) {
    assert_true(parse(&sample, "-oa --frames=7 --set Cache=0 --raster Hardware --resolution 64x32 -o - -- --trace"));
    assert_string_equal(arguments.operands[0], "--trace");
    assert_string_equal(argument_at(&arguments, "output", 0), "a");
    assert_string_equal(argument_text(&arguments, "output", NULL), "-");
    ReplayOptions options;
    assert_true(replay_options_parse(&arguments, &options, &error));
    assert_true(options.frame_limit == 7 && options.hardware_raster && options.resolution[1] == 32);
    setting_layers_free(&options.layers);
}

TEST(mistakes_name_their_cause) {
    static const char *const cases[][2] = {
        {"-o a", "needs TRACE"},
        {"t", "needs --output FILE"},
        {"t u -o a", "unexpected argument 'u'"},
        {"t -o", "needs a value"},
        {"t -o --json", "needs a value"},
        {"t -o a --frame 1", "did you mean --frames?"},
        {"t -o a --frames 0", "from 1 to"},
        {"t -o a --frames 2.5", "whole number"},
        {"t -o a --json=no", "takes no value"},
        {"t -o a --raster soft", "compute|hardware"},
        {"t -o a --resolution 640", "WxH"},
        {"t -o a --resolution 4294967297x1", "WxH"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        ReplayOptions options;
        assert_false(parse(&sample, cases[i][0]) && replay_options_parse(&arguments, &options, &error));
        assert_contains(error.message, cases[i][1]);
    }
}

TEST(every_command_has_help_whose_examples_parse) {
    for (const Command *const *command = all_commands; *command; command++) {
        const char *name = (*command)->name;
        assert_contains(shell_ok("vsmsim --help"), (*command)->summary);
        assert_contains(shell_ok("vsmsim %s --help", name), "Examples:");
        for (size_t i = 0; i < MAX_EXAMPLES && (*command)->examples[i]; i++) {
            const char *start = strstr((*command)->examples[i], textf("vsmsim %s", name));
            assert_non_null(start);
            start += strlen("vsmsim ") + strlen(name);
            int length = 0; // up to a pipe or a redirection
            while (start[length] && !(start[length] == ' ' && strchr("|<>", start[length + 1])))
                length++;
            if (!parse(*command, textf("%.*s", length, start)))
                fail_msg("%s: %s", (*command)->examples[i], error.message);
        }
    }
}

TEST(the_exit_status_tells_what_went_wrong) {
    assert_string_equal(shell_ok("vsmsim --version"), "vsmsim " VSMSIM_VERSION "\n");
    assert_fails(vsmsim("setings"), 2, "did you mean settings?");
    assert_fails(shell("vsmsim"), 2, "name a command");
    assert_fails(vsmsim("settings > /dev/full"), 3, "standard output");
    assert_lacks(vsmsim("$'\\e[2J'").err, "\033");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(options_come_in_any_order_and_spelling),
        cmocka_unit_test(mistakes_name_their_cause),
        cmocka_unit_test(every_command_has_help_whose_examples_parse),
        cmocka_unit_test(the_exit_status_tells_what_went_wrong),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
