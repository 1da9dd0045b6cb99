#include "stats/reader.h"
#include "support/stats_files.h"
#include "support/testing.h"

#include <signal.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static void count_up(FrameStats *frame) {
    frame->counters[COUNTER_PAGES_NEW] = (uint64_t)frame->frame + 1;
    frame->counters[COUNTER_RESOLUTION_GLOBAL_BIAS] = frame->frame == 7 ? 385 : 0;
    frame->depth_hash = 0xAB;
    frame->mark = frame->frame >= 7 ? "\"é\"\n" : NULL;
}

static StatsWriter *open_writer(const char *path, uint64_t warmup, Error *error) {
    Settings settings = settings_defaults();
    return stats_writer_open(
        &(StatsOptions){path, scratch_path("trace.jsonl"), .settings = &settings, .warmup = warmup}, error);
}

static bool add_frames(StatsWriter *writer, int64_t count, Error *error) {
    for (FrameStats frame = {0}; frame.frame < count; frame.frame++) {
        count_up(&frame);
        if (!stats_writer_add(writer, &frame, error))
            return false;
    }
    return true;
}

static Summary summary_of(const char *path) {
    Summary summary;
    Error error;
    assert_true(stats_summarize(path, 0, &summary, &error));
    return summary;
}

TEST(other_tools_read_the_records) {
    MadeUpRun run = {200, count_up, .parts = {.depth_hash = true}, .end = {.trace_hash = 0x1F}};
    const cJSON *records = parsed_json(shell_ok("zstdcat %s | jq -s .", stats_file("a.zst", run)));
    assert_string_equal(text_at(records, "0.format"), "vsmsim-stats");
    assert_near(number_at(records, "0.settings.r.Shadow.Virtual.MaxPhysicalPages"), 2048, 0);
    assert_true(cJSON_IsNull(json_at(records, "7.mark")));
    assert_string_equal(text_at(records, "8.mark"), "\"é\"\n");
    assert_near(number_at(records, "8.resolution.global_bias"), 1.50390625, 0);
    assert_string_equal(text_at(records, "8.hash.depth"), "00000000000000ab");
    assert_null(json_at(records, "8.shading"));
    const cJSON *summary = json_at(records, "201");
    assert_true(bool_at(summary, "complete"));
    assert_string_equal(text_at(summary, "trace_hash"), "000000000000001f");
    assert_near(number_at(summary, "total.pages.new"), 20100, 0);
    assert_near(number_at(summary, "mean.pages.new"), 100.5, 0);
    assert_near(number_at(summary, "p95.pages.new"), 190, 0);
    assert_near(number_at(summary, "p99.pages.new"), 198, 0);
    assert_near(number_at(summary, "max_frame.resolution.global_bias"), 7, 0);
    shell_ok("zstdcat $SCRATCH/a.zst | cmp - %s", stats_file("plain.jsonl", run));
}

TEST(a_summary_needs_no_file_and_leaves_out_the_warmup) {
    Error error;
    Summary summary;
    StatsWriter *writer = open_writer(NULL, 6, &error);
    assert_true(add_frames(writer, 10, &error));
    assert_true(stats_writer_close(writer, (RunEnd){.outcome = RUN_COMPLETE}, &summary, &error));
    assert_int_equal(summary.frames, 10);
    assert_near(summary.values[STATISTIC_TOTAL][COUNTER_PAGES_NEW], 7 + 8 + 9 + 10, 0);
    assert_near(summary.values[STATISTIC_MEAN][COUNTER_PAGES_NEW], 8.5, 0);
}

TEST(an_interrupt_leaves_a_valid_incomplete_file) {
    const char *path = stats_file("interrupted.zst", (MadeUpRun){5, .end = {.outcome = RUN_INTERRUPTED}});
    assert_string_equal(shell_ok("zstdcat %s | tail -1 | jq -c '[.frames, .complete]'", path), "[5,false]\n");
}

TEST(a_failed_run_keeps_the_earlier_file) {
    const char *path = stats_file("failed.zst", (MadeUpRun){.frames = 3});
    Error error = {.message = "the device was lost"};
    Summary summary;
    StatsWriter *writer = open_writer(path, 0, &error);
    assert_true(add_frames(writer, 9, &error));
    assert_false(stats_writer_close(writer, (RunEnd){.outcome = RUN_FAILED}, &summary, &error));
    assert_string_equal(error.message, "the device was lost");
    assert_true(summary_of(path).complete && summary_of(path).frames == 3);
    summary = summary_of(textf("%s.partial", path));
    assert_true(!summary.complete && summary.frames == 9);
}

TEST(frames_outlive_a_killed_process) {
    const char *path = stats_file("killed.zst", (MadeUpRun){.frames = 3});
    const char *partial = textf("%s.partial", path);
    Error error;
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        add_frames(open_writer(path, 0, &error), 1000, &error);
        pause();
    }
    Summary summary = {0};
    for (int wait = 0; wait < 600 && !(stats_summarize(partial, 0, &summary, &error) && summary.frames == 1000); wait++)
        usleep(50000);
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
    summary = summary_of(partial);
    assert_true(!summary.complete && summary.frames == 1000);
    assert_true(summary_of(path).complete && summary_of(path).frames == 3);
}

TEST(a_full_disk_keeps_the_earlier_file_and_the_finished_frames) {
    const char *path = stats_file("full.jsonl", (MadeUpRun){.frames = 3});
    struct rlimit unlimited;
    getrlimit(RLIMIT_FSIZE, &unlimited);
    signal(SIGXFSZ, SIG_IGN);
    Error error;
    Summary summary;
    pid_t child = fork();
    if (child == 0) {
        setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, unlimited.rlim_max});
        StatsWriter *writer = open_writer(path, 0, &error);
        RunOutcome outcome = add_frames(writer, 10000, &error) ? RUN_COMPLETE : RUN_FAILED;
        _exit(stats_writer_close(writer, (RunEnd){.outcome = outcome}, &summary, &error) ? 0 : (int)error.status);
    }
    int status = 0;
    waitpid(child, &status, 0);
    assert_int_equal(WEXITSTATUS(status), STATUS_SYSTEM_FAILED);
    assert_true(summary_of(path).complete && summary_of(path).frames == 3);
    summary = summary_of(textf("%s.partial", path));
    assert_false(summary.complete);
    assert_in_range(summary.frames, 50, 100);
}

TEST(the_trace_is_never_the_output) {
    Error error;
    assert_null(open_writer(scratch_file("trace.jsonl", "precious"), 0, &error));
    assert_contains(error.message, "is an input");
    assert_string_equal(file_text(scratch_path("trace.jsonl")), "precious");
}

TEST(names_lose_their_endings) {
    static const char *const cases[][2] = {
        {"a/city.trace.jsonl.zst", "city"}, {"v1.2.jsonl", "v1.2"}, {"-", "stdin"}, {".jsonl", ".jsonl"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        char *name = stats_name_of_trace(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
        free(name);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(other_tools_read_the_records),
        cmocka_unit_test(a_summary_needs_no_file_and_leaves_out_the_warmup),
        cmocka_unit_test(an_interrupt_leaves_a_valid_incomplete_file),
        cmocka_unit_test(a_failed_run_keeps_the_earlier_file),
        cmocka_unit_test(frames_outlive_a_killed_process),
        cmocka_unit_test(a_full_disk_keeps_the_earlier_file_and_the_finished_frames),
        cmocka_unit_test(the_trace_is_never_the_output),
        cmocka_unit_test(names_lose_their_endings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
