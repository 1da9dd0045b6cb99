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

// A sun that keeps turning over two casters, so that resolution and lag are what cost and error come from.
static const char *turning_trace(void) {
    trace_begin(96, 54);
    trace_add(0, GROUND SUN ONLOOKER ADD("ball", "sphere", "'scale':4,'position':[0,3,0]"));
    for (int frame = 1; frame < 6; frame++)
        trace_add(frame, LIGHT("sun", "directional", "'direction':[%g,-1,0.3]"), 0.4 + frame * 0.001);
    return trace_end(5);
}

#define NARROW FIXED " --set UseReceiverMaskLocal=0 --set sim.Policy=lru --set sim.InvalidationPolicy=immediate"

static double error_of(const cJSON *summary) {
    return 100 * number_at(summary, "total.error.wrong") / number_at(summary, "total.error.pairs");
}

TEST(an_error_limit_buys_the_saving_that_a_run_confirms) {
    const char *trace = turning_trace();
    const cJSON *before = vsmsim_json("run %s --error --warmup 1 --set MaxPhysicalPages=64 -o /dev/null", trace);
    double limit = 2 * error_of(before);
    assert_true(limit > 0);
    const cJSON *result =
        vsmsim_json("tune %s --warmup 1 --memory 40M --max-error %.17g " NARROW " -o $SCRATCH/best.ini", trace, limit);
    const cJSON *after = vsmsim_json("run %s --error --warmup 1 -o /dev/null --ini $SCRATCH/best.ini", trace);
    assert_near(number_at(result, "best.error_percent"), error_of(after), 1e-12);
    assert_near(number_at(result, "best.cost"), number_at(after, "mean.work.cost"), 0);
    assert_true(error_of(after) <= limit && number_at(after, "max.pages.overflow") == 0);
    assert_true(number_at(after, "mean.work.cost") < 0.7 * number_at(before, "mean.work.cost"));
    assert_contains(text_at(result, "ini"), "sim.LightPolicy=");
    for (const cJSON *a = json_at(result, "front.0"); a; a = a->next)
        for (const cJSON *b = a->next; b; b = b->next)
            assert_true(number_at(b, "cost") <= number_at(a, "cost") &&
                        (number_at(b, "error_percent") > number_at(a, "error_percent") ||
                         number_at(b, "mib") > number_at(a, "mib") || number_at(b, "cost") == number_at(a, "cost")));
}

TEST(a_budget_on_time_buys_the_least_error) {
    const char *trace = turning_trace(), *options = "--frames 2 --memory 40M --engine-only " NARROW;
    quoted_file("gpu.json", "{'format':'vsmsim-cost-model','version':1,'constant_ms':1,"
                            "'weights_ms':{'pages.requested':0.01}}");
    const cJSON *result =
        vsmsim_json("tune %s %s --cost-model $SCRATCH/gpu.json --budget 'time.shadow_ms.max<=1.5'", trace, options);
    assert_true(number_at(result, "best.worst_shadow_ms") <= 1.5);
    assert_true(number_at(result, "best.shadow_ms") > number_at(result, "start.shadow_ms"));
    assert_true(number_at(result, "best.error_percent") < number_at(result, "start.error_percent"));
    assert_lacks(text_at(result, "ini"), "sim.");
    assert_fails(vsmsim("tune %s %s --max-error 0 -o $SCRATCH/none.ini", trace, options), 1, "meets the limits");
    assert_false(file_exists(scratch_path("none.ini")));
    assert_fails(vsmsim("tune %s --budget 'time.shadow_ms.max<=1'", trace), 2, "needs --cost-model");
    assert_fails(vsmsim("tune %s --error --policies wroth", trace), 2, "did you mean worth");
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
        cmocka_unit_test(an_error_limit_buys_the_saving_that_a_run_confirms),
        cmocka_unit_test(a_budget_on_time_buys_the_least_error),
        cmocka_unit_test(a_budget_that_is_too_small_is_a_failed_check),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
