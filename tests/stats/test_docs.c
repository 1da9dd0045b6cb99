// Runs the commands in docs/stats.md and docs/ci.md, and holds files against the schema.
#include "support/stats_files.h"
#include "support/testing.h"

static void count_up(FrameStats *frame) {
    frame->counters[COUNTER_PAGES_NEW] = (uint64_t)frame->frame;
    frame->counters[COUNTER_PAGES_OVERFLOW] = frame->frame == 1;
    frame->counters[COUNTER_RESOLUTION_GLOBAL_BIAS] = frame->frame == 1;
    frame->mark = frame->frame > 5 ? "later" : NULL;
}

static int write_files(void **state) {
    (void)state;
    stats_file("city.stats.jsonl.zst", (MadeUpRun){20, count_up, .parts = {true, true, .depth_hash = true}});
    shell_ok(
        "cd $SCRATCH && mkdir golden new && tee {before,after,golden/a,new/a}.stats.jsonl.zst < city.stats.jsonl.zst "
        "> /dev/null && (echo Tick,Requested; seq -f %%g,0 120 139) > engine.csv");
    return 0;
}

// Returns a file with the page's code blocks of that language.
static const char *code_of(const char *page, const char *language) {
    return scratch_file(language, shell_ok("sed -n '/^```%s$/,/^```$/{/^```/!p}' docs/%s.md", language, page));
}

TEST(the_shell_commands_work) {
    const char *out = shell_ok("cd $SCRATCH && bash -eo pipefail %s", code_of("stats", "sh"));
    assert_string_equal(out + strlen(out) - strlen("\n190\n1\n"), "\n190\n1\n");
    assert_contains(shell_ok("cd $SCRATCH && bash -e %s", code_of("ci", "sh")), "engine.csv: equal in all 20 frames");
    assert_contains(shell_ok("bash -e %s | tr -s ' '", code_of("settings", "sh")),
                    shell_ok("tr -s ' ' < %s", code_of("settings", "text")));
}

TEST(pandas_reads_the_frames) {
    assert_string_equal(
        shell_ok("cd $SCRATCH && (cat %s; echo 'print(len(frames), frames[\"pages.new\"].sum())') | $PYTHON",
                 code_of("stats", "python")),
        "20 190\n");
}

TEST(the_schema_accepts_real_records_and_no_others) {
    assert_true(matches_stats_schema("zstdcat $SCRATCH/city.stats.jsonl.zst"));
    const char *plain = stats_file("plain", (MadeUpRun){1, count_up, .end.outcome = RUN_INTERRUPTED});
    assert_true(matches_stats_schema(textf("cat %s", plain)));
    assert_false(matches_stats_schema(textf("sed '2s/\"new\":0/\"new\":0.5/' %s", plain)));
    assert_false(matches_stats_schema(textf("sed '2s/\"new\":0/\"knew\":0/' %s", plain)));
    assert_false(matches_stats_schema(textf("sed '3s/\"complete\":false,//' %s", plain)));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_shell_commands_work),
        cmocka_unit_test(pandas_reads_the_frames),
        cmocka_unit_test(the_schema_accepts_real_records_and_no_others),
    };
    return cmocka_run_group_tests(tests, write_files, NULL);
}
