// A device that is lost, or too small. tests/cli/faulty_driver.c plays it.
#include "base/memory.h"
#include "support/testing.h"

static int prepare(void **state) {
    (void)state;
    shell_ok("cc -D_GNU_SOURCE -shared -fPIC tests/cli/faulty_driver.c -o $SCRATCH/faulty.so &&"
             "(cat traces/pinned-setting.jsonl; echo '{\"frame\":39}') > $SCRATCH/yard.jsonl");
    return 0;
}

static Outcome with_fault(const char *fault, const char *words) {
    return shell("cd $SCRATCH && LD_PRELOAD=./faulty.so %s vsmsim %s --resolution 64x36", fault, words);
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
        cmocka_unit_test(a_pool_too_big_for_the_device_says_what_would_fit),
    };
    return cmocka_run_group_tests(tests, prepare, NULL);
}
