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
                 "until vsmsim show out.zst.partial --range 0 &> /dev/null; do kill -0 $pid || exit; sleep 0.05; done;"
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

TEST(an_interrupt_spares_the_earlier_file_and_leaves_a_valid_one) {
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"INT", SIGINT}, {"TERM", SIGTERM}};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        Outcome outcome = stop_run(signals[i].name);
        assert_fails(outcome, 128 + signals[i].number, "incomplete");
        assert_contains(outcome.out, "out.zst.partial\n");
        assert_string_equal(
            shell_ok("zstdcat < $SCRATCH/out.zst.partial | jq -s 'last.frames == length - 2, last.complete'"),
            "true\nfalse\n");
        assert_earlier_file_and_frames_remain();
    }
}

// The shell holds the pipe open. Were the run to wait for more, timeout would kill it.
static void interrupt_reading(const char *lines, const char *wait) {
    Outcome outcome = shell("rm -f $SCRATCH/pipe*; mkfifo $SCRATCH/pipe; root=$PWD; cd $SCRATCH;"
                            "timeout -s KILL 600 vsmsim run pipe --resolution 64x36 -o piped.zst & pid=$!;"
                            "exec 3> pipe; cat %s >&3; until %s; do kill -0 $pid || exit; sleep 0.05; done;"
                            "kill -TERM $pid; wait $pid",
                            lines, wait);
    assert_fails(outcome, 128 + SIGTERM, "incomplete");
    assert_false(bool_at(vsmsim_json("show $SCRATCH/piped.zst"), "complete"));
    assert_false(file_exists(scratch_path("piped.zst.partial")));
}

TEST(an_interrupt_does_not_wait_for_a_silent_pipe) {
    interrupt_reading("$root/" TRACE, "test -s piped.zst.partial");
    interrupt_reading("/dev/null", "true");
}

TEST(killed_runs_leave_one_partial_file_which_is_the_latest) {
    for (int width = 64; width < 67; width++)
        shell_ok("cd $SCRATCH; mkdir -p again; vsmsim run long.jsonl --resolution %dx36 -o again/out & pid=$!;"
                 "until grep -qs '\"resolution\":.%d,' again/*; do kill -0 $pid || exit; sleep 0.05; done;"
                 "kill -KILL $pid; wait",
                 width, width);
    assert_string_equal(shell_ok("cd $SCRATCH/again; ls; head -1 out.partial | jq '.resolution[0]'"),
                        "out.partial\n66\n");
}

// There is no such device, so a command that got as far as its replay would say that instead.
TEST(an_output_that_cannot_be_written_is_refused_before_the_replay) {
    static const char *const commands[] = {"run -o",
                                           "run -o /dev/null --requests",
                                           "run -o /dev/null --pages",
                                           "run -o /dev/null --profile",
                                           "render -o",
                                           "report -o",
                                           "verify --junit",
                                           "tune -o"};
    shell_ok("mkdir -p $SCRATCH/taken/index.json");
    const char *const paths[] = {scratch_path("taken"), scratch_path("nowhere/out"), scratch_path("long.jsonl/out"),
                                 "/proc/out", scratch_path(textf("%0250d", 0))};
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        for (size_t j = 0; j < COUNT_OF(paths); j++)
            assert_fails(vsmsim("%s %s " TRACE " --device none", commands[i], paths[j]), 2, "cannot write");
    assert_fails(vsmsim("render " TRACE " --range 0: --device none -o /proc/out.png"), 2, "cannot write");
    assert_fails(vsmsim("sweep " TRACE " --device none -o $SCRATCH/taken"), 2, "cannot write");
    assert_fails(vsmsim("render $SCRATCH/long.jsonl --device none -o $SCRATCH/long.jsonl"), 2, "is an input");
    assert_fails(vsmsim("diff no no --junit $SCRATCH/taken"), 2, "cannot write");
}

TEST(two_outputs_cannot_be_one_file) {
    assert_fails(vsmsim("run " TRACE " -o $SCRATCH/one --pages $SCRATCH/./one"), 2, "named for two outputs");
    assert_fails(shell("cd $SCRATCH; vsmsim diff a b --junit one --markdown $PWD/one"), 2, "named for two outputs");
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
        cmocka_unit_test(an_interrupt_spares_the_earlier_file_and_leaves_a_valid_one),
        cmocka_unit_test(an_interrupt_does_not_wait_for_a_silent_pipe),
        cmocka_unit_test(killed_runs_leave_one_partial_file_which_is_the_latest),
        cmocka_unit_test(an_output_that_cannot_be_written_is_refused_before_the_replay),
        cmocka_unit_test(two_outputs_cannot_be_one_file),
        cmocka_unit_test(a_kill_spares_the_earlier_file),
        cmocka_unit_test(a_fault_in_the_trace_spares_the_earlier_file),
        cmocka_unit_test(a_full_disk_stops_the_run),
        cmocka_unit_test(no_input_becomes_the_output),
    };
    return cmocka_run_group_tests(tests, write_long_trace, NULL);
}
