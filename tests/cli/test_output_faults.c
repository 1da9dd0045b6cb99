// What a run leaves behind when it is stopped from outside.
#include "base/memory.h"
#include "support/stats_files.h"
#include "support/testing.h"

#include <signal.h>

#define TRACE "traces/pinned-setting.jsonl"

static int write_long_trace(void **state) {
    (void)state;
    shell_ok("(cat " TRACE "; echo '{\"frame\":5000000}') > $SCRATCH/long.jsonl");
    return 0;
}

// Starts a run over an earlier good file of 3 frames, and sends the signal once a frame can be read.
static Outcome stop_run(const char *signal_name) {
    shell_ok("rm -f $SCRATCH/out.zst*");
    stats_file("out.zst", (MadeUpRun){.frames = 3});
    return shell("cd $SCRATCH; vsmsim run long.jsonl --resolution 64x36 -o out.zst & pid=$!;"
                 "for i in {1..1200}; do vsmsim show out.zst.partial --range 0 &> /dev/null && break; sleep 0.05; done;"
                 "kill -%s $pid; wait $pid",
                 signal_name);
}

static void assert_earlier_file_and_frames_remain(void) {
    const cJSON *earlier = vsmsim_json("show $SCRATCH/out.zst");
    assert_true(bool_at(earlier, "complete") && number_at(earlier, "frames") == 3);
    const cJSON *partial = vsmsim_json("show $SCRATCH/out.zst.partial");
    assert_true(!bool_at(partial, "complete") && number_at(partial, "max.pages.requested") > 0);
    assert_int_equal(vsmsim("diff $SCRATCH/out.zst.partial $SCRATCH/out.zst.partial").status, 1);
}

TEST(an_interrupt_gives_a_valid_incomplete_file) {
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"INT", SIGINT}, {"TERM", SIGTERM}};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        assert_fails(stop_run(signals[i].name), 128 + signals[i].number, "incomplete");
        assert_string_equal(shell_ok("zstdcat $SCRATCH/out.zst | jq -s 'last.frames == length - 2, last.complete'"),
                            "true\nfalse\n");
        assert_false(file_exists(scratch_path("out.zst.partial")));
    }
}

TEST(an_interrupt_does_not_wait_for_a_silent_pipe) {
    shell_ok("mkfifo $SCRATCH/pipe");
    // The shell holds the pipe open. Were the run to wait for more, timeout would kill it after the grace period.
    Outcome outcome = shell("exec 3<> $SCRATCH/pipe; cat " TRACE " >&3; cd $SCRATCH;"
                            "timeout -k 30 600 vsmsim run pipe -o piped.zst & pid=$!;"
                            "for i in {1..1200}; do test -s piped.zst.partial && break; sleep 0.05; done;"
                            "sleep 1; kill -TERM $pid; wait $pid");
    assert_int_equal(outcome.status, 128 + SIGTERM);
    assert_false(bool_at(vsmsim_json("show $SCRATCH/piped.zst"), "complete"));
}

TEST(a_kill_spares_the_earlier_file) {
    assert_int_equal(stop_run("KILL").status, 128 + SIGKILL);
    assert_earlier_file_and_frames_remain();
    assert_contains(shell("zstdcat $SCRATCH/out.zst.partial").out, "{\"type\":\"frame\",\"frame\":0,");
}

TEST(a_fault_in_the_trace_spares_the_earlier_file) {
    shell_ok("rm -f $SCRATCH/out.zst*; (cat " TRACE "; echo '{\"frame\":9}'; echo '{\"frame\":') > $SCRATCH/bad.jsonl");
    stats_file("out.zst", (MadeUpRun){.frames = 3});
    assert_fails(vsmsim("run $SCRATCH/bad.jsonl -o $SCRATCH/out.zst"), 2, "out.zst.partial");
    assert_earlier_file_and_frames_remain();
}

TEST(a_full_disk_stops_the_run) {
    assert_fails(vsmsim("run $SCRATCH/long.jsonl --resolution 64x36 -o /dev/full"), 3, "No space left");
}

TEST(no_input_becomes_the_output) {
    shell_ok("mkdir $SCRATCH/inputs && cp -r traces/pinned-setting/Config tests/trace/level.gltf $SCRATCH/inputs");
    scratch_file("inputs/t.jsonl", "{\"format\":\"vsmsim-trace\",\"version\":1}\n{\"frame\":0}\n"
                                   "{\"frame\":2,\"events\":[{\"op\":\"mesh\",\"id\":1,\"file\":\"level.gltf\"}]}\n");
    shell_ok("cp -r $SCRATCH/inputs $SCRATCH/copy");
    static const char *const outputs[] = {"t.jsonl -o ./t.jsonl", "- -o t.jsonl < t.jsonl", "t.jsonl -o level.gltf",
                                          "t.jsonl --ini . -o Config/DefaultEngine.ini"};
    for (size_t i = 0; i < COUNT_OF(outputs); i++)
        assert_fails(shell("cd $SCRATCH/inputs && vsmsim run %s", outputs[i]), 2, "is an input");
    shell_ok("diff -r $SCRATCH/inputs $SCRATCH/copy");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_interrupt_gives_a_valid_incomplete_file),
        cmocka_unit_test(an_interrupt_does_not_wait_for_a_silent_pipe),
        cmocka_unit_test(a_kill_spares_the_earlier_file),
        cmocka_unit_test(a_fault_in_the_trace_spares_the_earlier_file),
        cmocka_unit_test(a_full_disk_stops_the_run),
        cmocka_unit_test(no_input_becomes_the_output),
    };
    return cmocka_run_group_tests(tests, write_long_trace, NULL);
}
