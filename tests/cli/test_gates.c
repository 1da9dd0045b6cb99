// Settings, budgets and diffs on real runs.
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
        cmocka_unit_test(the_example_workflow_catches_a_regression),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
