// Settings, budgets and diffs on real runs.
#include "support/stage.h"
#include "support/stats_files.h"
#include "support/testing.h"

#define TRACE "traces/pinned-setting.jsonl"

TEST(scenario_pinned_setting) {
    const cJSON *low = vsmsim_json("run " TRACE " --ini traces/pinned-setting --quality low -o $SCRATCH/low");
    const cJSON *epic = vsmsim_json("run " TRACE " --ini traces/pinned-setting --quality epic -o $SCRATCH/epic");
    assert_near(number_at(low, "mean.pages.pool"), 768, 0);
    assert_near(number_at(epic, "mean.pages.pool"), 768, 0);
    assert_true(number_at(epic, "mean.pages.requested") > number_at(low, "mean.pages.requested"));
    assert_contains(vsmsim("diff $SCRATCH/low $SCRATCH/epic").out, "sg.ShadowQuality differs: 0 -> 3");
}

TEST(a_run_meets_the_schema_and_its_own_summary) {
    Outcome run = vsmsim("run " TRACE " --hash-depth --set MaxPhysicalPages=20 --warmup 1 -o $SCRATCH/small "
                         "--budget 'pages.overflow.max<=0' --json");
    assert_fails(run, 1, "first over at frame 1,");
    assert_true(matches_stats_schema("cat $SCRATCH/small"));
    const cJSON *shown = vsmsim_json("show $SCRATCH/small --warmup 1");
    for (const cJSON *member = shown->child; member; member = member->next)
        assert_true(cJSON_Compare(member, json_at(parsed_json(run.out), member->string), true));
}

// None of these shows in the settings that the run starts with.
TEST(resolution_lowered_by_the_trace_or_a_what_if_does_not_pass_a_gate) {
    static const struct {
        const char *events, *options, *named;
    } cases[] = {
        {"", "", NULL},
        {SET("ResolutionLodBiasDirectional", "3"), "", "Directional goes from 0 to 1.5, as a mean over the frames"},
        {SET("r.ScreenPercentage", "25"), "", "r.ScreenPercentage goes from 100 to 62.5"},
        {SET("sim.ResolutionPolicy", "'budget'") SET("sim.ResolutionPolicy.target", "1"), "", "sim.ResolutionPolicy"},
        {"", "--lights '*:lod_bias=2'", "the lights' lod_bias goes from 0 to 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        trace_begin(160, 90);
        trace_add(0, GROUND SUN ONLOOKER);
        trace_add(2, "%s", cases[i].events);
        trace_add(3, SET("ResolutionLodBiasLocal", "0"));
        shell_ok("cd $SCRATCH && vsmsim run %s %s -o gate%zu", trace_end(3), cases[i].options, i);
        const char *gate = textf("cd $SCRATCH && vsmsim diff gate0 gate%zu --tolerance work.cost.total=+900%%", i);
        Outcome outcome = shell("%s", gate);
        assert_int_equal(outcome.status, cases[i].named != NULL);
        if (cases[i].named)
            assert_contains(outcome.out, cases[i].named);
        shell_ok("%s --ignore resolution", gate);
    }
    assert_lacks(file_text(scratch_path("gate0")), "mean_settings");
}

// Runs the example workflow's commands in $SCRATCH/game, except those that need root.
static Outcome run_workflow(void) {
    const char *steps = shell_ok("$PYTHON -c 'import sys, yaml\n"
                                 "for step in yaml.safe_load(sys.stdin)[\"jobs\"][\"shadows\"][\"steps\"]:\n"
                                 "    if \"Install\" not in step.get(\"name\", \"\"): print(step.get(\"run\", \"\"))' "
                                 "< examples/github-workflow.yml");
    return shell(
        "cd $SCRATCH/game && rm -rf shadow-* && MAKEFLAGS= GITHUB_STEP_SUMMARY=shadow-page bash -eo pipefail %s",
        scratch_file("steps.sh", steps));
}

TEST(the_example_workflow_catches_a_regression) {
    scratch_file("game/Config/DefaultEngine.ini", "[/Script/Engine.RendererSettings]\n");
    shell_ok("mkdir -p $SCRATCH/game/shadows/traces && ln -s $PWD $SCRATCH/game/vsmsim &&"
             "zstd -q " TRACE " -o \"$SCRATCH/game/shadows/traces/the yard.jsonl.zst\"");
    assert_fails(run_workflow(), 1, "does not match"); // there are no golden stats yet
    shell_ok("cd $SCRATCH/game && cp shadow-stats/* shadows/golden");
    assert_int_equal(run_workflow().status, 0);
    assert_contains(file_text(scratch_path("game/shadow-page")), "**the yard.stats.jsonl.zst**: equal in all 3 frames");
    shell_ok("echo r.Shadow.Virtual.Cache=0 >> $SCRATCH/game/Config/DefaultEngine.ini");
    assert_fails(run_workflow(), 1, "does not match");
    assert_contains(file_text(scratch_path("game/shadow-summary.md")), "r.Shadow.Virtual.Cache differs");
    assert_contains(file_text(scratch_path("game/shadow-junit.xml")), "failures=\"1\"");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scenario_pinned_setting),
        cmocka_unit_test(a_run_meets_the_schema_and_its_own_summary),
        cmocka_unit_test(resolution_lowered_by_the_trace_or_a_what_if_does_not_pass_a_gate),
        cmocka_unit_test(the_example_workflow_catches_a_regression),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
