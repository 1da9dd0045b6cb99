#include "base/memory.h"
#include "support/stats_files.h"
#include "support/testing.h"

// The cost totals 10,000 over 100 frames.
static void steady(FrameStats *frame) {
    frame->counters[COUNTER_WORK_COST] = 100;
    frame->counters[COUNTER_PAGES_REQUESTED] = 1000 + (uint64_t)frame->frame;
}

// 10% more in all.
static void costlier(FrameStats *frame) {
    steady(frame);
    frame->counters[COUNTER_WORK_COST] += frame->frame == 40 ? 300 : (uint64_t)(frame->frame == 55) * 700;
    frame->counters[COUNTER_PAGES_NEW] = frame->frame == 55;
}

static void blurred(FrameStats *frame) {
    steady(frame);
    frame->counters[COUNTER_WORK_COST] = 50;
    frame->counters[COUNTER_RESOLUTION_GLOBAL_BIAS] = frame->frame > 10;
}

static void overflowing(FrameStats *frame) {
    steady(frame);
    frame->counters[COUNTER_PAGES_OVERFLOW] = frame->frame == 3;
}

static void other_depth(FrameStats *frame) {
    steady(frame);
    frame->depth_hash = frame->frame == 9 ? 1ULL << 63 : 0;
}

static void cheaper(FrameStats *frame) {
    steady(frame);
    frame->counters[COUNTER_WORK_COST] = 37;
    frame->counters[COUNTER_ERROR_PAIRS] = 1000;
    frame->counters[COUNTER_ERROR_WRONG] = 30;
}

static void dearer_with_less_error(FrameStats *frame) {
    cheaper(frame);
    frame->counters[COUNTER_WORK_COST] = 100;
    frame->counters[COUNTER_ERROR_WRONG] = 10;
}

static int write_runs(void **state) {
    (void)state;
    stats_file("base", (MadeUpRun){100, .fill = steady});
    stats_file("costlier", (MadeUpRun){100, costlier, .setting = "MaxPhysicalPages", .value = "512"});
    stats_file("blurred", (MadeUpRun){100, .fill = blurred});
    stats_file("overflowing", (MadeUpRun){100, .fill = overflowing});
    stats_file("short", (MadeUpRun){99, .fill = steady});
    stats_file("interrupted", (MadeUpRun){100, steady, .end.outcome = RUN_INTERRUPTED});
    stats_file("rehashed", (MadeUpRun){100, steady, .end = {.trace_hash = 1, .geometry_hash = 2}});
    stats_file("hashed", (MadeUpRun){100, steady, .parts.depth_hash = true});
    stats_file("other-depth", (MadeUpRun){100, other_depth, .parts.depth_hash = true});
    return 0;
}

// No Vulkan driver is to be found.
static Outcome diff(const char *arguments) {
    return shell("cd $SCRATCH && VK_DRIVER_FILES=/none VK_ICD_FILENAMES=/none vsmsim diff %s", arguments);
}

TEST(what_passes_and_what_fails) {
    static const struct {
        const char *arguments;
        int status;
    } cases[] = {
        {"base base", 0},
        {"base rehashed", 0},
        {"base costlier", 1},
        {"base costlier --ignore work,pages.new", 0},
        {"base costlier --ignore work.cost", 1},
        {"base costlier --warmup 56", 0},
        {"base costlier --warmup 55", 1},
        {"base costlier --range :39", 0},
        {"base base --warmup 100", 1},
        {"base costlier --tolerance work.cost.total=+10%", 0},
        {"base costlier --tolerance work.cost.mean=+10%", 0},
        {"base costlier --tolerance work.cost.total=+9.99%", 1},
        {"base costlier --tolerance work.cost.total=+1%,+1000", 0},
        {"base costlier --tolerance work.cost.total=+1%,+999", 1},
        {"base costlier --tolerance work.cost.total=+6%,+600", 1},
        {"base costlier --tolerance work.cost.p95=0", 0},
        {"base costlier --tolerance work.cost.p95=0 --tolerance work.cost.max=100%", 1},
        {"base costlier --tolerance pages.new.total=+1000%", 1},
        {"base costlier --tolerance pages.new.total=+1000%,+1", 0},
        {"base costlier --tolerance work.cost.total=-0", 0},
        {"costlier base --tolerance work.cost.total=+0", 0},
        {"costlier base --tolerance work.cost.total=+0%,5", 0},
        {"costlier base --tolerance work.cost.total=5%", 1},
        {"costlier base --tolerance work.cost.total=+20%,-5%", 1},
        {"base blurred --tolerance work.cost.total=+10%", 1},
        {"base blurred --tolerance work.cost.total=+10% --ignore resolution.global_bias", 0},
        {"base overflowing --tolerance work.cost.total=+10%", 1},
        {"base overflowing --tolerance pages.overflow.max=+1", 0},
        {"overflowing base --tolerance work.cost.total=+10%", 0},
        {"base short --tolerance work.cost.total=+10%", 1},
        {"short base --tolerance work.cost.total=+10%", 1},
        {"base interrupted --tolerance work.cost.total=+10%", 1},
        {"interrupted interrupted", 1},
        {"hashed other-depth", 1},
        {"hashed other-depth --ignore hash.depth", 0},
        {"hashed base", 1},
        {"base hashed", 0},
        {"- base < base", 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        if (diff(cases[i].arguments).status != cases[i].status)
            fail_msg("diff %s should exit with %d", cases[i].arguments, cases[i].status);
}

TEST(it_names_the_frame_the_counters_and_the_likely_cause) {
    const char *table = diff("base costlier | tr -s ' '").out;
    assert_contains(table, "first differs at frame 40, and in 2 frames");
    assert_contains(table, "r.Shadow.Virtual.MaxPhysicalPages differs: 2048 -> 512");
    assert_contains(table, "work.cost 40 10,000 11,000 +10.0% 100 100 = 100 800 +700.0% 0, 55");
    assert_lacks(table, "pages.requested");
    assert_contains(diff("base rehashed").out, "the trace hash differs");
    assert_contains(diff("base rehashed").out, "the geometry hash differs");
    assert_contains(diff("base <(sed '1s/\"tool_version\":\"/&9/' base)").out, "the tool version differs");
    assert_contains(diff("base short").out, "short lacks 1 of the other side's frames, from frame 99");
}

TEST(a_saving_by_lower_resolution_does_not_pass) {
    static const struct {
        const char *setting, *value;
        int status;
    } cases[] = {{"ResolutionLodBiasDirectional", "3", 1},
                 {"ResolutionLodBiasLocalMoving", "0.5", 1},
                 {"Clipmap.FirstLevel", "9", 1},
                 {"r.ScreenPercentage", "50", 1},
                 {"Enable", "0", 1},
                 {"sim.ResolutionPolicy", "budget", 1},
                 {"r.ShadowQuality", "0", 1},
                 {"r.ShadowQuality", "3", 0},
                 {"ResolutionLodBiasDirectional", "-1", 0},
                 {"r.ScreenPercentage", "150", 0},
                 {"MaxPhysicalPages", "512", 0}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        stats_file("cheaper", (MadeUpRun){100, cheaper, .setting = cases[i].setting, .value = cases[i].value});
        Outcome outcome = diff("base cheaper --tolerance work.cost.total=+10%");
        assert_int_equal(outcome.status, cases[i].status);
        assert_int_equal(strstr(outcome.out, "the settings lower the resolution") != NULL, cases[i].status);
        assert_int_equal(diff("base cheaper --tolerance work.cost.total=+10% --ignore resolution").status, 0);
    }
    // A bias for lights that the level does not have changes nothing.
    stats_file("unused", (MadeUpRun){100, steady, .setting = "ResolutionLodBiasLocal", .value = "3"});
    assert_int_equal(diff("base unused --tolerance work.cost.total=+10%").status, 0);
}

TEST(a_measured_error_decides_whether_lower_resolution_passes) {
    MadeUpRun coarse = {100, cheaper, .parts.error = true, .setting = "ResolutionLodBiasDirectional", .value = "3"};
    stats_file("coarse", coarse);
    stats_file("fine", (MadeUpRun){100, dearer_with_less_error, .parts.error = true});
    assert_contains(diff("fine coarse --tolerance work.cost.total=+10%").out, "and the error rose from 1% to 3%");
    assert_int_equal(diff("fine coarse --tolerance work.cost.total=+10%").status, 1);
    assert_int_equal(diff("fine coarse --tolerance error.wrong.total=+200%").status, 0);
    assert_int_equal(diff("fine coarse --tolerance error.wrong.total=+199%").status, 1);
    stats_file("no-finer", (MadeUpRun){100, cheaper, .parts.error = true});
    shell_ok("sed -i 's/\"cost\":37/\"cost\":38/' $SCRATCH/no-finer");
    assert_int_equal(diff("no-finer coarse --tolerance work.cost.total=+10%").status, 0);
}

TEST(files_of_different_models_are_compared_and_told_apart) {
    shell_ok("cd $SCRATCH && jq -c 'del(.model, .work.texels)' base > older");
    Outcome outcome = diff("older costlier");
    assert_contains(outcome.out, "in all, under different models\n  note: the files come from different models, 1 and");
    assert_contains(outcome.out, "Make A again");
    assert_contains(outcome.out, "such as work.texels; it is from an earlier model");
    assert_lacks(outcome.err, "edited");
    assert_contains(diff("base older").out, "Make B again");
    assert_int_equal(diff("base older").status, 0);
    assert_true(bool_at(parsed_json(diff("older base --json").out), "models_differ"));
    assert_false(bool_at(parsed_json(diff("base costlier --json").out), "models_differ"));
    assert_contains(diff("base <(jq -c 'del(.work.texels)' base)").err, "was it edited?");
}

// The default of sim.FirstPersonLodBias was 1 in the first model, and is 2 since.
TEST(only_a_default_that_moved_with_the_model_may_lower_the_resolution) {
    static const struct {
        const char *older, *newer;
        int status;
    } cases[] = {{"1", "2", 0}, {"1", "1.5", 0}, {"3", "3", 0}, {"1", "3", 1}, {"0", "2", 1}, {"3", "4", 1}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        stats_file("biased", (MadeUpRun){100, steady, .setting = "sim.FirstPersonLodBias", .value = cases[i].older});
        shell_ok("cd $SCRATCH && jq -c 'del(.model)' biased > older");
        stats_file("newer", (MadeUpRun){100, cheaper, .setting = "sim.FirstPersonLodBias", .value = cases[i].newer});
        Outcome outcome = diff("older newer --tolerance work.cost.total=+10%");
        assert_int_equal(outcome.status, cases[i].status);
        assert_int_equal(strstr(outcome.out, "lower the resolution: sim.FirstPersonLodBias") != NULL, cases[i].status);
        // Under one model, any rise counts.
        assert_int_equal(diff("biased newer --tolerance work.cost.total=+10%").status,
                         strcmp(cases[i].older, cases[i].newer) != 0);
    }
}

TEST(json_tells_equal_from_passed) {
    const cJSON *json = parsed_json(diff("base costlier --tolerance work.cost.total=10% --json").out);
    assert_true(bool_at(json, "passed") && !bool_at(json, "equal"));
    assert_near(number_at(json, "first_frame"), 40, 0);
    assert_string_equal(text_at(json, "counters.1.name"), "work.cost");
    assert_near(number_at(json, "counters.1.change_percent.total"), 10, 0);
    json = parsed_json(diff("base base --json").out);
    assert_true(bool_at(json, "equal") && cJSON_IsNull(json_at(json, "first_frame")) && !json_at(json, "counters.0"));
    assert_false(bool_at(parsed_json(diff("base interrupted --json").out), "equal"));
}

TEST(mistakes_are_not_verdicts) {
    assert_fails(diff("base costlier --tolerance work.cots.total=1"), 2, "did you mean work.cost?");
    assert_fails(diff("base costlier --tolerance work.cost.total=ten"), 2, "should look like");
    assert_fails(diff("base costlier --tolerance stale.pixels.max=0"), 2, "--verify");
    assert_fails(diff("base costlier --tolerance work.cost.max=0 --ignore work"), 2, "also ignored");
    assert_fails(diff("base costlier --ignore wrok.cost"), 2, "did you mean work.cost?");
    assert_fails(diff("base absent"), 2, "absent");
    assert_fails(diff("base ."), 2, "is a folder");
    assert_fails(diff("base costlier --markdown ./base"), 2, "is an input");
    assert_fails(diff("base costlier --junit /dev/full"), 3, "No space");
}

TEST(folders_pair_files_by_name) {
    shell_ok("cd $SCRATCH && mkdir -p a/sub b/sub none && cp base a/sub/x.jsonl && zstd -q base -o b/sub/x.jsonl.zst &&"
             "echo '{\"format\":\"vsmsim-trace\"}' > a/trace.jsonl && cp short b/y.jsonl.partial");
    assert_int_equal(diff("a b").status, 0);
    shell_ok("cd $SCRATCH && cp base a/y.jsonl");
    assert_contains(diff("a b").out, "y.jsonl: FAILED\n  the file is missing from b");
    assert_int_equal(diff("a b").status, 1);
    assert_int_equal(diff("b a --tolerance work.cost.total=+10%").status, 1);
    scratch_file("b/y.jsonl", "junk\n");
    const cJSON *json = parsed_json(diff("a b --json").out);
    assert_true(!bool_at(json, "passed") && bool_at(json, "files.0.equal"));
    assert_contains(text_at(json, "files.1.problems.0"), "not a stats file");
    assert_fails(diff("none none"), 2, "holds a stats file");
}

TEST(reports_keep_names_as_text) {
    shell_ok("cd $SCRATCH && mkdir c d && cp base c/ok.jsonl && cp base d/ok.jsonl && name='<b>&\"|*@x.jsonl' &&"
             "cp base \"c/$name\" && cp costlier \"d/$name\"");
    assert_int_equal(diff("c d --markdown out.md --junit out.xml").status, 1);
    const char *markdown = file_text(scratch_path("out.md"));
    assert_contains(markdown, "**\\<b\\>\\&\"\\|\\*\\@x.jsonl**: FAILED");
    assert_contains(markdown, "| work.cost | 40 | 10,000 | 11,000 | +10.0% |");
    assert_string_equal(shell_ok("$PYTHON -c \"import xml.etree.ElementTree as x; s = x.parse('$SCRATCH/out.xml')"
                                 ".find('testsuite'); print(s.get('tests'), s.get('failures'),"
                                 "[(c.get('name'), c[0].tag) for c in s])\""),
                        "2 1 [('<b>&\"|*@x.jsonl', 'failure'), ('ok.jsonl', 'system-out')]\n");
}

TEST(an_engines_csv_is_compared_on_its_columns) {
    shell_ok("cd $SCRATCH && vsmsim show hashed --csv > own.csv && { echo 'Tick;Pages Asked;Work Cost;FPS';"
             "for i in {0..99}; do echo \"$((i + 500));$((i + 1000));100,0;59,9\"; done; } > engine.csv");
    assert_int_equal(diff("hashed own.csv").status, 0);
    assert_int_equal(diff("own.csv other-depth").status, 1);
    const char *map = "--map Tick=frame --map 'Pages Asked=pages.requested'";
    Outcome outcome = diff(textf("base engine.csv %s --offset -500", map));
    assert_int_equal(outcome.status, 0);
    assert_contains(outcome.out, "(see --map): FPS");
    assert_int_equal(diff(textf("base engine.csv %s --offset -500 --warmup 7", map)).status, 0);
    assert_contains(diff(textf("base engine.csv %s --offset -499", map)).out, "pages.requested");
    const cJSON *json = parsed_json(diff(textf("engine.csv costlier %s --offset -500 --json", map)).out);
    assert_string_equal(text_at(json, "counters.0.name"), "work.cost");
    assert_null(json_at(json, "counters.1"));
    shell_ok("cd $SCRATCH && (echo '#Pages Asked'; seq 1000 1099) > rows.csv && (echo '#,pages.requested';"
             "paste -d, <(seq 7 106) <(seq 1000 1099)) > numbered.csv");
    assert_int_equal(diff("base rows.csv --map '#Pages Asked=pages.requested'").status, 0);
    assert_int_equal(diff("base rows.csv --map '#Pages Asked=pages.requested' --offset 1").status, 1);
    assert_int_equal(diff("base numbered.csv --map '#=frame' --offset -7").status, 0);
    scratch_file("part.csv", "frame,pages.requested\n5,\"1,005\"\n6,1006.000\n");
    assert_int_equal(diff("base part.csv").status, 1);
    assert_int_equal(diff("base part.csv --range 5:6").status, 0);
}

TEST(a_bad_csv_is_refused_with_its_line) {
    static const char *const cases[][2] = {
        {"tick,fresh\n0,0\n", "no heading row with a counter's name"},
        {"frame,fps\n0,60\n", "--map"},
        {"frame,pages.new\n0,0\n1,\n", "bad.csv:3: pages.new: '' is empty"},
        {"frame,pages.new\n0,0.5\n", "bad.csv:2: pages.new must be a whole number"},
        {"frame,pages.new\n1,0\n0,0\n", "bad.csv:3: frame 0 comes after frame 1"},
        {"frame;pages.new\n0;1.000\n", "thousands or decimals"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_file("bad.csv", cases[i][0]);
        assert_fails(diff("base bad.csv"), 2, cases[i][1]);
    }
    assert_fails(diff("base bad.csv --map New=pages.new"), 2, "no column 'New'");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_passes_and_what_fails),
        cmocka_unit_test(it_names_the_frame_the_counters_and_the_likely_cause),
        cmocka_unit_test(a_saving_by_lower_resolution_does_not_pass),
        cmocka_unit_test(a_measured_error_decides_whether_lower_resolution_passes),
        cmocka_unit_test(files_of_different_models_are_compared_and_told_apart),
        cmocka_unit_test(only_a_default_that_moved_with_the_model_may_lower_the_resolution),
        cmocka_unit_test(json_tells_equal_from_passed),
        cmocka_unit_test(mistakes_are_not_verdicts),
        cmocka_unit_test(folders_pair_files_by_name),
        cmocka_unit_test(reports_keep_names_as_text),
        cmocka_unit_test(an_engines_csv_is_compared_on_its_columns),
        cmocka_unit_test(a_bad_csv_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, write_runs, NULL);
}
