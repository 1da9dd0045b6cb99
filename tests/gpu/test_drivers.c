// The program as users run it, on each driver and on none.
#include "base/memory.h"
#include "support/drivers.h"
#include "support/random_trace.h"
#include "support/sample_scenes.h"

#define NOISY " VSMSIM_NOISE=7"
#define AS_GPU " VSMSIM_GPU_VARIANTS=1"

static const char *frame_lines(const char *environment, const char *device, const char *arguments) {
    shell_ok("%s vsmsim run %s --hash-depth -o $SCRATCH/stats.jsonl", environment, arguments);
    assert_contains(shell_ok("head -1 $SCRATCH/stats.jsonl"), device);
    return shell_ok("grep '\"type\":\"frame\"' $SCRATCH/stats.jsonl");
}

static const char *busy, *busy_lines;

// The pool is too small at first, so that eviction, overflow and dynamic resolution take part.
static int replay_plainly(void **state) {
    (void)state;
    busy = textf("%s --set MaxPhysicalPages=64 --set ResolutionLodBiasDirectional=-2 --set DynamicHZB=1 "
                 "--set Cache.FramesStaticThreshold=2 --set UseReceiverMaskLocal=1",
                 busy_trace());
    busy_lines = frame_lines(LAVAPIPE " LP_NUM_THREADS=1", "llvmpipe", busy);
    assert_contains(busy_lines, "\"depth\"");
    return 0;
}

TEST(frame_lines_are_the_same_bytes_on_every_driver_and_thread_count) {
    assert_string_equal(frame_lines(LAVAPIPE " LP_NUM_THREADS=2", "llvmpipe", busy), busy_lines);
    assert_string_equal(frame_lines(SWIFTSHADER NOISY, "SwiftShader", busy), busy_lines);
}

// A sweep reads its uniforms at an index that is not a constant.
TEST(swiftshader_sweeps_alike) {
    const char *sweep = "vsmsim sweep traces/device-check.jsonl --frames 2 --vary MaxPhysicalPages=40,96 --hash-depth";
    shell_ok(LAVAPIPE " %s -o $SCRATCH/expected && " SWIFTSHADER " %s -o $SCRATCH/got", sweep, sweep);
    assert_contains(shell_ok("vsmsim diff $SCRATCH/expected $SCRATCH/got"), "2 of 2 files passed");
}

TEST(noise_and_the_variants_for_gpus_change_nothing) {
    assert_string_equal(frame_lines(LAVAPIPE NOISY, "llvmpipe", busy), busy_lines);
    assert_string_equal(frame_lines(LAVAPIPE NOISY AS_GPU " VSMSIM_VALIDATE=1", "llvmpipe", busy), busy_lines);
    assert_contains(shell("VSMSIM_NOISE=yes vsmsim run %s", busy).err, "VSMSIM_NOISE must be a whole number");
}

TEST(cameras_that_run_two_frames_ahead_on_another_queue_change_nothing) {
    const char *mocked = textf(LAVAPIPE " %s", side_queue());
    assert_string_equal(frame_lines(mocked, "llvmpipe", busy), busy_lines);
    assert_contains(shell("%s vsmsim run %s -o /dev/null", mocked, busy).err, "overtaken: 2");
    for (uint32_t seed = 1; seed <= 2; seed++)
        assert_string_equal(frame_lines(mocked, "llvmpipe", random_trace(seed, false)),
                            frame_lines(LAVAPIPE, "llvmpipe", random_trace(seed, false)));
}

// Past the first frames, only some are timed. Those keep their passes in order, and the others do not.
TEST(both_streams_time_their_stages_and_change_nothing) {
    const char *run = "vsmsim run $SCRATCH/small.jsonl --frames 45 --hash-depth -o $SCRATCH/";
    shell_ok("sed 's/\\[640,360\\]/[64,36]/' traces/courtyard.jsonl > $SCRATCH/small.jsonl");
    const cJSON *timed = parsed_json(shell_ok(LAVAPIPE " %s %stimed --json", side_queue(), run));
    assert_true(number_at(timed, "seconds.stages.camera") > 0 && number_at(timed, "seconds.stages.allocate") > 0);
    shell_ok(LAVAPIPE " %splain && vsmsim diff $SCRATCH/plain $SCRATCH/timed", run);
}

TEST(a_submission_that_fails_behind_the_cameras_ends_the_run_in_good_order) {
    assert_fails(shell(LAVAPIPE " %s MOCK_FAILED_SUBMIT=2 vsmsim run %s -o /dev/null", side_queue(), busy), 3,
                 "the device is out of memory");
}

// It runs loads that no thread asks for, and crashes where such an address comes from noise.
TEST(the_current_lavapipe_gives_the_same_bytes) {
    const char *modes[] = {"", NOISY, NOISY AS_GPU};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        assert_string_equal(frame_lines(textf("%s%s", current_lavapipe(), modes[i]), "llvmpipe", busy), busy_lines);
}

TEST(the_current_lavapipe_verifies_explains_sweeps_and_renders_alike) {
    const char *noisy = textf("%s" NOISY, current_lavapipe());
    const char *commands[] = {
        textf("verify %s --json", random_trace(1, false)),
        textf("explain %s --json", busy),
        textf("sweep %s --vary sim.Policy=lru,worth --vary MaxPhysicalPages=96,256 -o $SCRATCH/sweep >/dev/null && "
              "zstdcat $SCRATCH/sweep/*/*.zst | grep '\"type\":\"frame\"' && rm -r $SCRATCH/sweep",
              busy_trace()),
        "render traces/courtyard.jsonl --frame 1 --resolution 320x180 -o - | cksum",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        assert_string_equal(shell_ok("%s vsmsim %s", noisy, commands[i]), shell_ok(LAVAPIPE " vsmsim %s", commands[i]));
}

TEST(real_races_give_the_same_bytes_on_both_lavapipes) {
    const char *races[] = {"cocoa_temple", "cornfield_crossing", "hacienda"};
    for (size_t i = 0; i < COUNT_OF(races); i++) {
        const char *race = textf("%s/%s/trace.jsonl.zst --frames 3 --resolution 480x270", data_path("games"), races[i]);
        assert_string_equal(frame_lines(textf("%s" NOISY, current_lavapipe()), "llvmpipe", race),
                            frame_lines(LAVAPIPE, "llvmpipe", race));
    }
}

TEST(a_bad_line_ends_the_run_with_status_2_after_the_frames_before_it) {
    trace_begin(64, 64);
    trace_at(0, GROUND, SUN, ONLOOKER);
    trace_at(3, UPDATE("nobody", "'scale':2"));
    const char *path = trace_end(5);
    assert_fails(vsmsim("run %s -o $SCRATCH/bad.jsonl", path), 2, textf("%s:4: ", path));
    const cJSON *summary = parsed_json(shell_ok("tail -1 $SCRATCH/bad.jsonl"));
    assert_near(number_at(summary, "frames"), 3, 0);
    assert_false(bool_at(summary, "complete"));
}

TEST(too_many_lights_in_view_are_refused_with_status_2) {
    trace_begin(64, 64);
    trace_at(0, ONLOOKER);
    for (int i = 0; i < 1366; i++)
        trace_add(0, LIGHT("%d", "point", "'range':20"), i);
    assert_fails(vsmsim("run %s -o /dev/null", trace_end(0)), 2, "8196 full shadow maps, and the limit is 8192");
}

TEST(without_a_device_the_status_is_3_and_the_package_is_named) {
    const char *run = "vsmsim run traces/receiver-mask.jsonl -o /dev/null";
    assert_fails(shell("VK_DRIVER_FILES=/none %s", run), 3, "mesa-vulkan-drivers");
    assert_fails(shell("VK_DRIVER_FILES=/none vsmsim devices"), 3, "mesa-vulkan-drivers");
    assert_fails(shell("%s --device abacus", run), 3, "no Vulkan device matches 'abacus'");
    assert_fails(shell(SWIFTSHADER " %s --set MaxPhysicalPages=32768", run), 3,
                 "the most that MaxPhysicalPages can be");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frame_lines_are_the_same_bytes_on_every_driver_and_thread_count),
        cmocka_unit_test(swiftshader_sweeps_alike),
        cmocka_unit_test(noise_and_the_variants_for_gpus_change_nothing),
        cmocka_unit_test(cameras_that_run_two_frames_ahead_on_another_queue_change_nothing),
        cmocka_unit_test(both_streams_time_their_stages_and_change_nothing),
        cmocka_unit_test(a_submission_that_fails_behind_the_cameras_ends_the_run_in_good_order),
        cmocka_unit_test(the_current_lavapipe_gives_the_same_bytes),
        cmocka_unit_test(the_current_lavapipe_verifies_explains_sweeps_and_renders_alike),
        cmocka_unit_test(real_races_give_the_same_bytes_on_both_lavapipes),
        cmocka_unit_test(a_bad_line_ends_the_run_with_status_2_after_the_frames_before_it),
        cmocka_unit_test(too_many_lights_in_view_are_refused_with_status_2),
        cmocka_unit_test(without_a_device_the_status_is_3_and_the_package_is_named),
    };
    return cmocka_run_group_tests(tests, replay_plainly, NULL);
}
