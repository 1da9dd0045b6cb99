// A device that is lost, too small or slow. tests/cli/faulty_driver.c plays it.
#include "base/memory.h"
#include "support/stats_files.h"
#include "support/testing.h"

#include <signal.h>

#define SMALL "--resolution 64x36"
#define POOLS "--vary MaxPhysicalPages=64,128"
#define LONG_FRAME "FAULT_STALL=vkWaitForFences FAULT_STALL_AFTER=20"

static int prepare(void **state) {
    (void)state;
    shell_ok("cc -D_GNU_SOURCE -shared -fPIC tests/cli/faulty_driver.c -o $SCRATCH/faulty.so &&"
             "(cat traces/pinned-setting.jsonl; echo '{\"frame\":39}') > $SCRATCH/yard.jsonl &&"
             "cp traces/pinned-setting.jsonl $SCRATCH/short.jsonl");
    return 0;
}

static Outcome with_fault(const char *fault, const char *words) {
    return shell("cd $SCRATCH && LD_PRELOAD=./faulty.so %s vsmsim %s " SMALL, fault, words);
}

// Runs the shell command `meanwhile` once the driver has stalled. The time limit only ends a test that has failed.
static Outcome with_stall(const char *fault, const char *words, const char *meanwhile) {
    return shell("cd $SCRATCH; rm -f stalled; timeout -s KILL 600 env LD_PRELOAD=./faulty.so %s vsmsim %s " SMALL
                 " & pid=$!; until test -e stalled; do kill -0 $pid || exit 99; sleep 0.02; done;"
                 "%s || { rm stalled; wait; exit 98; }; wait $pid",
                 fault, words, meanwhile);
}

// The driver never comes back.
static Outcome interrupted(const char *fault, const char *words) {
    Outcome outcome = with_stall(fault, words, "kill -TERM $pid");
    assert_fails(outcome, 128 + SIGTERM, "");
    return outcome;
}

TEST(a_lost_device_spares_the_earlier_stats_and_keeps_the_finished_frames) {
    shell_ok("cd $SCRATCH && vsmsim run yard.jsonl --resolution 64x36 -o out.jsonl && cp out.jsonl good.jsonl");
    assert_fails(with_fault("FAULT_LOST_AFTER=20", "run yard.jsonl -o out.jsonl"), 3, "the device was lost");
    shell_ok("cmp $SCRATCH/out.jsonl $SCRATCH/good.jsonl");

    const cJSON *partial = vsmsim_json("show $SCRATCH/out.jsonl.partial");
    int frames = (int)number_at(partial, "frames");
    assert_false(bool_at(partial, "complete"));
    assert_in_range(frames, 1, 20);
    assert_string_equal(shell_ok("grep '\"type\":\"frame\"' $SCRATCH/out.jsonl.partial"),
                        shell_ok("grep -m %d '\"type\":\"frame\"' $SCRATCH/good.jsonl", frames));
}

TEST(a_lost_device_fails_every_command_that_replays) {
    static const char *const commands[] = {
        "run yard.jsonl -o earlier",
        "render yard.jsonl --frame 30 --mode mask -o earlier",
        "verify yard.jsonl --junit earlier",
        "explain yard.jsonl",
        "curve yard.jsonl",
        "sweep yard.jsonl --vary MaxPhysicalPages=64,128 -o pools",
    };
    const char *earlier = scratch_file("earlier", "good");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_fails(with_fault("FAULT_LOST_AFTER=0", commands[i]), 3, "the device was lost");
        assert_string_equal(file_text(earlier), "good");
    }
}

TEST(a_lost_device_is_not_tried_again) {
    static const char *const commands[] = {"sweep short.jsonl yard.jsonl " POOLS " -o lost", "tune yard.jsonl"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        shell_ok("rm -f $SCRATCH/devices");
        Outcome outcome = with_fault("FAULT_LOST_AFTER=30", commands[i]);
        assert_fails(outcome, 3, "yard.jsonl: the device was lost");
        assert_contains(outcome.err, "--resolution");
        assert_string_equal(file_text(scratch_path("devices")), "\n");
    }
    assert_string_equal(shell_ok("jq -c '[.runs[].summary.complete]' $SCRATCH/lost/index.json"),
                        "[true,true,null,null]\n");
    assert_fails(with_fault("", commands[0]), 0, "2 made, 2 reused");
}

TEST(a_signal_waits_for_no_call_of_the_driver_and_leaves_valid_stats) {
    static const struct {
        const char *fault, *options;
        bool has_frames;
    } cases[] = {
        {"FAULT_STALL=vkCreateDevice", "", false},
        {"FAULT_STALL=vkQueueWaitIdle", "", false},
        {"FAULT_STALL=vkCreateComputePipelines", "", false},
        {LONG_FRAME, "--set sim.Policy=optimal", false},
        {LONG_FRAME, "", true},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("rm -f $SCRATCH/stopped*");
        assert_contains(interrupted(cases[i].fault, textf("run yard.jsonl -o stopped %s", cases[i].options)).err,
                        "incomplete");
        assert_true(matches_stats_schema("cat $SCRATCH/stopped"));
        assert_string_equal(shell_ok("jq -s 'last.frames == length - 2, last.complete' $SCRATCH/stopped"),
                            "true\nfalse\n");
        assert_int_equal(number_at(vsmsim_json("show $SCRATCH/stopped"), "frames") > 0, cases[i].has_frames);
    }
}

TEST(a_signal_in_a_long_frame_spares_every_earlier_output) {
    static const struct {
        const char *command, *files;
    } cases[] = {
        {"run yard.jsonl -o kept/file", "file\nfile.partial\n"},
        {"run yard.jsonl -o /dev/null --requests kept/file", "file\nfile.partial\n"},
        {"report yard.jsonl -o kept/file", "file\nfile.partial\n"},
        {"render yard.jsonl --frame 30 --mode mask -o kept/file", "file\n"},
        {"verify yard.jsonl --junit kept/file", "file\n"},
        {"tune yard.jsonl -o kept/file", "file\n"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        shell_ok("rm -rf $SCRATCH/kept");
        const char *earlier = scratch_file("kept/file", "good");
        interrupted(LONG_FRAME, cases[i].command);
        assert_string_equal(file_text(earlier), "good");
        assert_string_equal(shell_ok("ls $SCRATCH/kept"), cases[i].files);
    }
}

TEST(a_signal_before_the_first_frame_ends_every_command) {
    static const char *const faults[] = {"FAULT_STALL=vkCreateDevice", "FAULT_STALL=vkCreateComputePipelines"};
    static const char *const commands[] = {"explain --try",    "curve", "verify", "render -o none", "report -o none",
                                           "sweep -o nothing", "tune"};
    for (size_t i = 0; i < COUNT_OF(faults); i++)
        for (size_t j = 0; j < COUNT_OF(commands); j++)
            interrupted(faults[i], textf("%s yard.jsonl", commands[j]));
}

TEST(a_signal_in_a_long_frame_still_gives_the_figures_so_far) {
    const cJSON *explanation = parsed_json(interrupted(LONG_FRAME, "explain yard.jsonl --try --json").out);
    assert_true(!bool_at(explanation, "complete") && number_at(explanation, "frames") > 0);
    assert_true(number_at(parsed_json(interrupted(LONG_FRAME, "curve yard.jsonl --json").out), "points.0.lru") > 0);
}

TEST(an_interrupted_sweep_spares_a_finished_index) {
    assert_int_equal(with_fault("", "sweep short.jsonl " POOLS " -o grown").status, 0);
    const char *index = scratch_path("grown/index.json"), *finished = file_text(index);
    interrupted(LONG_FRAME, "sweep yard.jsonl short.jsonl " POOLS " -o grown");
    assert_string_equal(file_text(index), finished);
    interrupted(LONG_FRAME, "sweep yard.jsonl short.jsonl " POOLS " -o grown --shard 1/2");
    assert_string_equal(file_text(index), finished);
    // This one replaces the stats that the index lists.
    interrupted(LONG_FRAME, "sweep short.jsonl yard.jsonl " POOLS " --warmup 1 -o grown");
    assert_false(bool_at(parsed_json(file_text(index)), "complete"));
}

// One runs from start to end while the other has its files open.
TEST(two_identical_sweeps_into_one_folder_both_end_well) {
    for (int shards = 1; shards <= 2; shards++) {
        const char *sweep = textf("sweep yard.jsonl " POOLS " -o twins%d --shard 1/%d", shards, shards);
        assert_fails(with_stall(LONG_FRAME, sweep, textf("vsmsim %s " SMALL " && rm stalled", sweep)), 0, "made");
        assert_string_equal(shell_ok("find $SCRATCH/twins%d -name '*partial*'", shards), "");
        assert_fails(with_fault("", sweep), 0, "Runs: 0 made");
    }
    shell_ok("vsmsim join $SCRATCH/twins1");
}

TEST(a_pool_too_big_for_the_device_says_what_would_fit) {
    Outcome outcome = with_fault("FAULT_MEMORY_MIB=64", "run yard.jsonl -o small.jsonl");
    assert_fails(outcome, 3, "a pool of 2048 pages does not fit");
    const char *advice = "MaxPhysicalPages can be there is ";
    assert_contains(outcome.err, advice);
    long most = strtol(strstr(outcome.err, advice) + strlen(advice), NULL, 10);
    // The two layers of depths alone take 128 KiB a page.
    assert_in_range(most, 256, 512);
    const char *run = "run yard.jsonl --frames 2 -o small.jsonl --set MaxPhysicalPages=";
    assert_int_equal(with_fault("FAULT_MEMORY_MIB=64", textf("%s%ld", run, most)).status, 0);
    assert_fails(with_fault("FAULT_MEMORY_MIB=64", textf("%s%ld", run, most + 1)), 3, "does not fit");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_lost_device_spares_the_earlier_stats_and_keeps_the_finished_frames),
        cmocka_unit_test(a_lost_device_fails_every_command_that_replays),
        cmocka_unit_test(a_lost_device_is_not_tried_again),
        cmocka_unit_test(a_signal_waits_for_no_call_of_the_driver_and_leaves_valid_stats),
        cmocka_unit_test(a_signal_in_a_long_frame_spares_every_earlier_output),
        cmocka_unit_test(a_signal_before_the_first_frame_ends_every_command),
        cmocka_unit_test(a_signal_in_a_long_frame_still_gives_the_figures_so_far),
        cmocka_unit_test(an_interrupted_sweep_spares_a_finished_index),
        cmocka_unit_test(two_identical_sweeps_into_one_folder_both_end_well),
        cmocka_unit_test(a_pool_too_big_for_the_device_says_what_would_fit),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
