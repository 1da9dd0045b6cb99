#include "base/memory.h"
#include "support/stage.h"

// The settings that a few frames say nothing about, fixed to keep the search short.
#define FIXED \
    "--set Cache.FramesStaticThreshold=100 --set Cache.MaxLightAgeSinceLastRequest=10 " \
    "--set Cache.MaxPageAgeSinceLastRequest=1000"
#define POOL_UNDER "settings %s %s --json | jq '.[\"r.Shadow.Virtual.MaxPhysicalPages\"].value'"

// A still camera and a ball that moves once. A receiver mask has the ball redrawn in every frame.
static const char *resting_trace(void) {
    trace_begin(160, 90);
    trace_add(0, GROUND SUN ONLOOKER ADD("ball", "sphere", "'scale':6,'nanite':false"));
    trace_add(1, UPDATE("ball", "'position':[0,1,0]"));
    return trace_end(7);
}

TEST(the_block_gives_the_promised_saving) {
    const char *trace = resting_trace();
    const cJSON *result = vsmsim_json("tune %s --memory 40M " FIXED " -o $SCRATCH/best.ini", trace);
    assert_near(number_at(result, "best.settings.r.Shadow.Virtual.UseReceiverMaskDirectional"), 0, 0);
    assert_string_equal(file_text(scratch_path("best.ini")), text_at(result, "ini"));
    const cJSON *before = vsmsim_json("run %s --verify -o /dev/null", trace);
    const cJSON *after = vsmsim_json("run %s --verify -o /dev/null --ini $SCRATCH/best.ini", trace);
    assert_near(number_at(result, "start.cost"), number_at(before, "mean.work.cost"), 0);
    assert_near(number_at(result, "best.cost"), number_at(after, "mean.work.cost"), 0);
    assert_true(number_at(after, "mean.work.cost") < number_at(before, "mean.work.cost"));
    assert_near(number_at(after, "max.pages.overflow") + number_at(after, "max.resolution.global_bias"), 0, 0);
    assert_true(number_at(after, "total.stale.pixels") <= number_at(before, "total.stale.pixels"));
    // The camera stands still, so the smallest pool that keeps the resolution costs no more than any other.
    assert_near(number_at(after, "max.pages.pool"), ceil(number_at(after, "max.pages.requested") / 0.85 / 128) * 128,
                0);
}

TEST(the_block_wins_over_what_the_project_pins) {
    static const char *const cases[][3] = {
        {"DefaultEngine.ini", "[/Script/Engine.RendererSettings]\n", ""},
        {"Windows/WindowsEngine.ini", "[SystemSettings]\n", ""},
        {"DefaultDeviceProfiles.ini", "[Windows DeviceProfile]\n+CVars=", ""},
        {"DefaultDeviceProfiles.ini",
         "[Deck DeviceProfile]\nBaseProfileName=Low\n[Low DeviceProfile]\n+CVars=", "--device-profile Deck"},
        {"ConsoleVariables.ini", "[Startup]\n", ""},
    };
    const char *trace = resting_trace();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *pinning = scratch_file(textf("Game%zu/%s", i, cases[i][0]),
                                           textf("%sr.Shadow.Virtual.MaxPhysicalPages=777\n", cases[i][1]));
        const char *project = textf("--ini $SCRATCH/Game%zu --quality high %s", i, cases[i][2]);
        const cJSON *result =
            vsmsim_json("tune %s --frames 1 --memory 40M " FIXED " %s -o $SCRATCH/best.ini", trace, project);
        assert_contains(pinning, text_at(result, "ini_file"));
        const char *best = textf("%g\n", number_at(result, "best.pool"));
        assert_string_equal(vsmsim(POOL_UNDER, project, "--ini $SCRATCH/best.ini").out, best);
        shell_ok("cat $SCRATCH/best.ini >> %s", pinning);
        assert_string_equal(vsmsim(POOL_UNDER, project, "").out, best);
    }
}

TEST(a_saving_that_adds_staleness_is_refused) {
    // A caster that moves unannounced is only redrawn because of the receiver mask.
    trace_begin(160, 90);
    trace_add(0, GROUND SUN ONLOOKER ADD("ghost", "sphere", "'scale':3,'position':[0,2,0]"));
    trace_add(1, UPDATE("ghost", "'position':[0.1,2,0]"));
    trace_add(2, UPDATE("ghost", "'invalidation':'rigid','wpo':{'amplitude':0.5,'frequency':5}"));
    const char *trace = trace_end(7);
    const char *fixed = FIXED " --set MaxPhysicalPages=64";
    const cJSON *unmasked =
        vsmsim_json("run %s %s --set UseReceiverMaskDirectional=0 --verify -o /dev/null", trace, fixed);
    const cJSON *result = vsmsim_json("tune %s %s --memory 40M", trace, fixed);
    assert_true(number_at(unmasked, "mean.work.cost") < number_at(result, "best.cost"));
    assert_true(number_at(unmasked, "mean.stale.pixels") > number_at(result, "start.stale_pixels"));
    assert_true(number_at(result, "best.stale_pixels") <= number_at(result, "start.stale_pixels"));
}

TEST(a_budget_that_is_too_small_is_a_failed_check) {
    const char *trace = resting_trace();
    assert_fails(
        vsmsim("tune %s --frames 2 --memory 36.7MiB --resolution 1280x720 --quality epic -o $SCRATCH/none.ini", trace),
        1, "128 pages (36.7 MiB), overflows");
    assert_false(file_exists(scratch_path("none.ini")));
    assert_fails(vsmsim("tune %s --memory 36M", trace), 2, "less than the 36.7 MiB of the smallest pool");
    assert_fails(vsmsim("tune %s --memory lots", trace), 2, "such as 256M");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_block_gives_the_promised_saving),
        cmocka_unit_test(the_block_wins_over_what_the_project_pins),
        cmocka_unit_test(a_saving_that_adds_staleness_is_refused),
        cmocka_unit_test(a_budget_that_is_too_small_is_a_failed_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
