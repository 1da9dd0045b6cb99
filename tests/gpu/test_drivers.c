// The program as users run it, on each driver and on none.
#include "support/sample_scenes.h"

#define LAVAPIPE "VK_DRIVER_FILES=$(ls /usr/share/vulkan/icd.d/lvp_icd.*.json | head -1)"
#define SWIFTSHADER "VK_DRIVER_FILES=/usr/lib/chromium/vk_swiftshader_icd.json"

static const char *frame_lines(const char *environment, const char *device, const char *arguments) {
    shell_ok("%s vsmsim run %s --hash-depth -o $SCRATCH/stats.jsonl", environment, arguments);
    assert_contains(shell_ok("head -1 $SCRATCH/stats.jsonl"), device);
    return shell_ok("grep '\"type\":\"frame\"' $SCRATCH/stats.jsonl");
}

static void check_drivers(const char *arguments) {
    const char *expected = frame_lines(LAVAPIPE " LP_NUM_THREADS=1", "llvmpipe", arguments);
    assert_contains(expected, "\"depth\"");
    assert_string_equal(frame_lines(LAVAPIPE " LP_NUM_THREADS=2", "llvmpipe", arguments), expected);
    assert_string_equal(frame_lines(SWIFTSHADER, "SwiftShader", arguments), expected);
}

// The pool is too small at first, so that eviction, overflow and dynamic resolution take part.
TEST(frame_lines_are_the_same_bytes_on_every_driver_and_thread_count) {
    check_drivers(textf("%s --set MaxPhysicalPages=64 --set ResolutionLodBiasDirectional=-2 --set DynamicHZB=1 "
                        "--set Cache.FramesStaticThreshold=2 --set UseReceiverMaskLocal=1",
                        busy_trace()));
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
        cmocka_unit_test(a_bad_line_ends_the_run_with_status_2_after_the_frames_before_it),
        cmocka_unit_test(too_many_lights_in_view_are_refused_with_status_2),
        cmocka_unit_test(without_a_device_the_status_is_3_and_the_package_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
