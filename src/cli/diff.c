#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/cost_option.h"
#include "cli/diff_view.h"
#include "cli/replay_options.h"

static bool parse_rules(const Arguments *arguments, DiffRules *rules, Error *error) {
    rules->selection.warmup = (uint64_t)argument_integer(arguments, "warmup", 0);
    rules->csv.frame_offset = argument_integer(arguments, "offset", 0);
    for (size_t i = 0; argument_at(arguments, "map", i); i++)
        arrput(rules->csv.renames, argument_at(arguments, "map", i));
    bool ok = selection_set_range(&rules->selection, argument_text(arguments, "range", NULL), error);
    for (size_t i = 0; ok && argument_at(arguments, "tolerance", i); i++)
        ok = diff_rules_add_tolerance(rules, argument_at(arguments, "tolerance", i), error);
    for (size_t i = 0; ok && argument_at(arguments, "ignore", i); i++)
        ok = counter_set_add_list(&rules->ignored, argument_at(arguments, "ignore", i), error) ||
             fail_within(error, "--ignore");
    return ok && cost_option_parse(arguments, &rules->cost_model, error) && diff_rules_finish(rules, error);
}

static bool save(const Diff *diff, const char *path, void (*print)(const Diff *, FILE *), Error *error) {
    OutputFile file;
    if (!path)
        return true;
    if (!output_open(&file, path, error))
        return false;
    print(diff, file.stream);
    return output_commit(&file, error);
}

static bool check_outputs(const Arguments *arguments, Error *error) {
    const char *paths[] = {argument_text(arguments, "markdown", NULL), argument_text(arguments, "junit", NULL)};
    if (arguments->json + text_equal(paths[0], "-") + text_equal(paths[1], "-") > 1)
        return fail_input(error, "only one of --json, --markdown and --junit can go to standard output");
    return output_check_all(paths, COUNT_OF(paths), error);
}

static bool report(const Arguments *arguments, const Diff *diff, Error *error) {
    const char *markdown = argument_text(arguments, "markdown", NULL);
    const char *junit = argument_text(arguments, "junit", NULL);
    if (!save(diff, markdown, diff_print_markdown, error) || !save(diff, junit, diff_print_junit, error))
        return false;
    if (arguments->json)
        diff_print_json(diff, stdout);
    else if (!text_equal(markdown, "-") && !text_equal(junit, "-"))
        diff_print(diff, stdout);
    return diff->passed ||
           fail_check(error, "%s does not match %s", arguments->operands[SIDE_B], arguments->operands[SIDE_A]);
}

static bool run_diff(const Arguments *arguments, Error *error) {
    DiffRules rules = {0};
    Diff diff = {0};
    bool ok = parse_rules(arguments, &rules, error) && check_outputs(arguments, error) &&
              diff_paths(&diff, arguments->operands, &rules, error) && report(arguments, &diff, error);
    diff_free(&diff);
    diff_rules_free(&rules);
    return ok;
}

static const Option options[] = {
    {"tolerance", OPTION_TEXT, "RULE",
     .help = "Gate on a statistic instead of on equality; repeatable. 'work.cost.total=+10%,+50' allows a rise of 10% "
             "or of 50, whichever is more, and any fall. Without signs both directions are limited"},
    {"ignore", OPTION_TEXT, "COUNTERS", .help = "Leave out these counters or groups, separated by commas; repeatable"},
    {"range", OPTION_TEXT, "FIRST:LAST", .help = "Compare only these frames"},
    {"map", OPTION_TEXT, "COLUMN=COUNTER",
     .help = "Read a column of the CSV as this counter, or as `frame`; repeatable"},
    {"offset", OPTION_INTEGER, "N", "Add N to the CSV's frame numbers", .min = -1e15, .max = 1e15},
    {"markdown", OPTION_TEXT, "FILE", .help = "Also write the result as Markdown, for a pull request"},
    {"junit", OPTION_TEXT, "FILE", .help = "Also write the result as JUnit XML"},
    {0},
};

const Command diff_command = {
    .name = "diff",
    .operands = "A B",
    .min_operands = 2,
    .max_operands = 2,
    .summary = "Compare two stats files, two folders of them, or stats and an engine's CSV",
    .description =
        "A is the baseline. Without --tolerance every counter must be equal in every frame. With it only the\n"
        "named statistics gate, but unless `pages.overflow` and `resolution` are ignored, overflow may not rise\n"
        "and neither the pool nor the settings may lower the resolution. A shorter or incomplete run, or a\n"
        "missing file, never passes. Beside Unreal's CSV capture it gives each counter's lag, bias and\n"
        "correlation, and only --tolerance gates.",
    .options = {options, warmup_option, cost_option},
    .examples = {"vsmsim diff before.stats.jsonl.zst after.stats.jsonl.zst",
                 "vsmsim diff golden/ new/ --tolerance 'work.cost.total=+10%,+50' --markdown summary.md",
                 "vsmsim diff city.stats.jsonl.zst engine.csv --map 'Requested=pages.requested' --offset -120",
                 "vsmsim diff level.stats.jsonl.zst 'Profile(1).csv' --warmup 2"},
    .run = run_diff,
};
