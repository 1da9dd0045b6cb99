#include "support/stats_files.h"
#include "support/testing.h"

// pages.new is the frame's number. The pool overflows at frames 30 and 70.
static void ramp(FrameStats *frame) {
    frame->counters[COUNTER_PAGES_REQUESTED] = 2100;
    frame->counters[COUNTER_PAGES_NEW] = (uint64_t)frame->frame;
    frame->counters[COUNTER_PAGES_OVERFLOW] = (uint64_t)(frame->frame == 30) * 5 + (uint64_t)(frame->frame == 70) * 52;
    frame->counters[COUNTER_RESOLUTION_GLOBAL_BIAS] = frame->frame >= 90 ? 64 : 0;
    frame->mark = frame->frame >= 60 ? "=fight,\033[2J" : "walk";
}

static const char *ramp_file(void) {
    return stats_file("ramp.stats.jsonl.zst", (MadeUpRun){100, .fill = ramp});
}

TEST(json_is_the_summary_record) {
    const char *path = ramp_file();
    shell_ok("diff <(vsmsim show %s --json | jq -S 'del(.marks)') <(zstdcat %s | tail -1 | jq -S .)", path, path);
}

TEST(the_table_has_statistics_sparklines_marks_and_advice) {
    Outcome outcome = shell("vsmsim show %s | tr -s ' '", ramp_file());
    assert_contains(outcome.out, " new 4,950 49.50 94 98 99 99 ▁▁▁▁▂");
    assert_contains(outcome.out, " overflow 57 0.57 0 5 52 70 ▁ █\n");
    assert_contains(outcome.out, "walk 0 60 2,100 29.50 ");
    assert_lacks(outcome.out, "\033");
    assert_fails(outcome, 0, "overflowed in 2 of 100 frames, worst at frame 70");
    assert_contains(outcome.err, "MaxPhysicalPages=2176");
    assert_contains(outcome.err, "10 of 100 frames (resolution.global_bias up to 0.25)");
}

TEST(a_one_frame_spike_shows_in_a_long_run) {
    const char *path = stats_file("long.zst", (MadeUpRun){5000, .fill = ramp});
    assert_contains(shell_ok("vsmsim show %s | grep overflow | tr -s ' '", path), " 52 70 █\n");
}

TEST(warmup_range_and_mark_select_frames) {
    const char *path = ramp_file();
    assert_near(number_at(vsmsim_json("show %s --warmup 98", path), "total.pages.new"), 98 + 99, 0);
    assert_near(number_at(vsmsim_json("show %s --range 10:12", path), "total.pages.new"), 33, 0);
    assert_near(number_at(vsmsim_json("show %s --range 10:12 --warmup 11", path), "total.pages.new"), 23, 0);
    assert_near(number_at(vsmsim_json("show %s --range 97:", path), "frames"), 3, 0);
    assert_near(number_at(vsmsim_json("show %s --mark walk", path), "max.pages.new"), 59, 0);
    assert_near(number_at(vsmsim_json("show %s", path), "marks.1.mean.pages.new"), 79.5, 0);
    assert_fails(vsmsim("show %s --mark run", path), 2, "no frame has");
    assert_fails(vsmsim("show %s --range 9:2", path), 2, "FIRST:LAST");
}

TEST(budgets_name_the_frame) {
    const char *path = ramp_file();
    assert_fails(vsmsim("show %s --budget 'pages.overflow.max<=0'", path), 1,
                 "failed with 52: first over at frame 30, worst at frame 70");
    assert_fails(vsmsim("show %s --budget 'pages.overflow.max<=0' --warmup 31", path), 1, "first over at frame 70");
    assert_fails(vsmsim("show %s --budget 'pages.new.total<10'", path), 1, "first over at frame 4,");
    assert_fails(vsmsim("show %s --budget 'pages.new.p95<94' --budget 'pages.new.mean>50'", path), 1, "p95<94 failed");
    assert_fails(vsmsim("show %s --budget 'pages.new.max<=1000' --warmup 100", path), 1, "no frame was measured");
    shell_ok("vsmsim show %s --budget 'pages.new.p95 <= 94' --budget 'resolution.global_bias.max==0.25' "
             "--budget 'pages.requested.mean>=2100' --budget 'non_nanite.total.total<1'",
             path);
    const cJSON *json = parsed_json(vsmsim("show %s --budget 'pages.overflow.max<=0' --json", path).out);
    assert_near(number_at(json, "budgets.0.frame"), 30, 0);
}

TEST(a_budget_that_cannot_be_checked_never_passes) {
    const char *path = ramp_file();
    assert_fails(vsmsim("show %s --budget 'pages.overflw.max<=0'", path), 2, "did you mean pages.overflow?");
    assert_fails(vsmsim("show %s --budget 'pages.overflow<=0'", path), 2, ".p95");
    assert_fails(vsmsim("show %s --budget pages.overflow.max", path), 2, "in quotes");
    assert_fails(vsmsim("show %s --budget 'pages.new.max<=nan'", path), 2, "should look like");
    assert_fails(vsmsim("show %s --budget 'stale.pixels.max<=0'", path), 2, "--verify");
    assert_fails(shell("zstdcat %s | sed 20q | vsmsim show - --budget 'pages.overflow.max<=0'", path), 1, "incomplete");
}

TEST(csv_has_a_row_per_frame_and_no_formulas) {
    const char *csv = shell_ok("vsmsim show %s --csv --range 59:60", ramp_file());
    assert_contains(csv, "frame,mark,pages.pool,pages.requested,pages.coarse,");
    assert_contains(csv, "work.cost\n59,walk,0,2100,0,0,0,59,");
    assert_contains(csv, "\n60,\"'=fight,\\u001b[2J\",0,2100,");
}

TEST(a_sweep_becomes_one_table) {
    stats_file("sweep/a/1.zst", (MadeUpRun){2, .fill = ramp});
    stats_file("sweep/a/2.zst", (MadeUpRun){3, .fill = ramp, .parts.stale = true});
    scratch_file("sweep/index.json",
                 "{\"runs\":[{\"trace\":\"a,b\",\"settings\":{\"pool\":64,\"policy\":\"lru\"},\"stats\":\"a/1.zst\"},"
                 "{\"trace\":\"c\",\"settings\":{\"pool\":128,\"policy\":\"fifo\"},\"stats\":\"a/2.zst\"}]}");
    const char *csv = shell_ok("vsmsim show $SCRATCH/sweep --csv");
    assert_contains(csv, "trace,pool,policy,frame,mark,pages.pool,");
    assert_contains(csv, ",0,,\n\"a,b\",64,lru,1,walk,0,2100,");
    assert_contains(csv, "\nc,128,fifo,2,walk,");
    assert_contains(shell_ok("vsmsim show $SCRATCH/sweep | tr -s ' '"), "c 128 fifo 3 2,100 1 ");
    assert_near(number_at(vsmsim_json("show $SCRATCH/sweep"), "runs.1.summary.total.pages.new"), 3, 0);
    assert_fails(vsmsim("show $SCRATCH/sweep --budget 'pages.new.max<=1'"), 1, "1 of 2 runs");
    assert_string_equal(text_at(vsmsim_json("show $SCRATCH/sweep/a"), "runs.0.trace"), "1.zst");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(json_is_the_summary_record),
        cmocka_unit_test(the_table_has_statistics_sparklines_marks_and_advice),
        cmocka_unit_test(a_one_frame_spike_shows_in_a_long_run),
        cmocka_unit_test(warmup_range_and_mark_select_frames),
        cmocka_unit_test(budgets_name_the_frame),
        cmocka_unit_test(a_budget_that_cannot_be_checked_never_passes),
        cmocka_unit_test(csv_has_a_row_per_frame_and_no_formulas),
        cmocka_unit_test(a_sweep_becomes_one_table),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
