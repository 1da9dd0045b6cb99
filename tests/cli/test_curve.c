#include "support/played.h"
#include "support/stage.h"

// Pages 1 and 2, then 3 and 4, then all four.
#define REQUESTS \
    "frame,page\n10,1\n10,2\n11,3\n11,18446744073709551615\n14,1\n14,2\n14,3\n14,18446744073709551615\n14,3\n"

static const char *requests(const char *text) {
    return textf("curve --requests %s", scratch_file("requests.csv", text));
}

TEST(a_requests_file_gives_every_size) {
    assert_string_equal(shell_ok("vsmsim %s --pools all --csv", requests(REQUESTS)),
                        "pool,mib,overflow,lru,optimal\n1,36.7,5,2,2\n2,36.7,2,4,4\n3,36.7,1,4,4\n4,36.7,0,4,4\n");
    const cJSON *result = vsmsim_json("%s", requests(REQUESTS));
    assert_near(number_at(result, "min_pool"), 4, 0);
    assert_near(number_at(result, "min_pool_mib"), 36.7, 0);
    assert_near(number_at(result, "recommended_pool"), 128, 0);
    assert_near(number_at(result, "min_pool_full_resolution"), 5, 0);
    assert_near(number_at(result, "peak_frame"), 14, 0);
    assert_false(bool_at(result, "sees_drops"));
    assert_contains(shell_ok("vsmsim %s", requests(REQUESTS)), "does not show when pages are dropped");
}

static double new_pages(const char *options) {
    return number_at(vsmsim_json("%s --pools 100 %s", requests(REQUESTS), options), "points.0.lru");
}

TEST(the_shared_options_apply) {
    assert_near(new_pages("--set Cache.MaxPageAgeSinceLastRequest=3"), 4, 0);
    assert_near(new_pages("--set Cache.MaxPageAgeSinceLastRequest=2"), 6, 0);
    assert_near(new_pages("--frames 1"), 2, 0);
    assert_near(new_pages("--warmup 2"), 0, 0);
    const cJSON *result = vsmsim_json("%s --set DynamicRes.MaxPagePoolLoadFactor=0.5", requests(REQUESTS));
    assert_near(number_at(result, "min_pool_full_resolution"), 8, 0);
    assert_near(number_at(vsmsim_json("%s", requests("frame,page\n")), "min_pool"), 0, 0);
}

TEST(faulty_requests_are_refused) {
    assert_fails(vsmsim("%s", requests("frame,page\n2,1\n1,1\n")), 2, "requests.csv:3: frame 1 follows frame 2");
    assert_fails(vsmsim("%s", requests("frame,page\n0,1.23457E+18\n")), 2, "requests.csv:2: page: '1.23457E+18'");
    assert_fails(vsmsim("%s", requests("frame,page\n0,18446744073709551616\n")), 2, "not a whole number");
    assert_fails(vsmsim("%s --pools 0", requests(REQUESTS)), 2, "--pools takes");
}

// A camera that cuts between posts, some far enough apart to pan pages out, past a lamp that moves now and then.
static const char *patrol(void) {
    const char *trace = "{'format':'vsmsim-trace','version':1,'resolution':[320,180],'settings':"
                        "{'r.Shadow.Virtual.ResolutionLodBiasDirectional':-1}}\n" FRAME(
                            0, BOX_MESH ",{'op':'add','id':'floor','mesh':'box','scale':[900,1,900]},"
                                        "{'op':'light','id':'sun','type':'directional','direction':[0.4,-1,0.3]},"
                                        "{'op':'light','id':'lamp','type':'point','position':[0,3,0],'range':15}");
    static const int posts[] = {0, 1, 2, 0, 3, 1, 4, 0, 2, 2, 40, 1, 0, 3, 4, 1, 2, 0, 3, 0, 1, 4, 2, 3};
    for (int frame = 0; frame < (int)COUNT_OF(posts); frame++) {
        int post = posts[frame];
        trace = textf("%s{'frame':%d,'events':[{'op':'camera','position':[%d,3,0],'look_at':[%g,0,%g]},"
                      "{'op':'light','id':'lamp','position':[%d,3,0]}]}\n",
                      trace, frame, 3 * post, 3 * post + 6 * sin(post * 1.3), 6 * cos(post * 1.3), frame / 15);
    }
    return quoted_file("patrol.jsonl", trace);
}

static void compare_with_runs(const char *options) {
    const char *trace = patrol();
    int least = (int)number_at(vsmsim_json("curve %s %s", trace, options), "min_pool");
    int pools[] = {least - 1, least, least + 10, 3 * least / 2, 4 * least};
    const cJSON *curve = vsmsim_json("curve %s %s --pools %d,%d,%d,%d,%d", trace, options, pools[0], pools[1], pools[2],
                                     pools[3], pools[4]);
    assert_true(bool_at(curve, "sees_drops") && number_at(curve, "resolution.0") == 320);
    assert_true(number_at(curve, "points.1.lru") > number_at(curve, "points.4.lru"));
    assert_true(number_at(curve, "points.1.lru") > number_at(curve, "points.1.optimal"));
    for (size_t i = 0; i < COUNT_OF(pools); i++) {
        const cJSON *run =
            vsmsim_json("run %s %s -o /dev/null --set MaxPhysicalPages=%d --set DynamicRes.MaxResolutionLodBias=0",
                        trace, options, pools[i]);
        const cJSON *point = json_at(curve, textf("points.%zu", i));
        assert_near(number_at(run, "total.pages.overflow"), number_at(point, "overflow"), 0);
        assert_int_equal(number_at(point, "overflow") > 0, i == 0);
        assert_true(number_at(run, "total.lru.dropped") > 0);
        if (i > 0)
            assert_near(number_at(run, "total.pages.new"), number_at(point, "lru"), 0);
    }
}

TEST(lru_equals_the_gpu_at_each_size) {
    compare_with_runs("");
}

TEST(lru_equals_the_gpu_when_pages_expire) {
    compare_with_runs("--set Cache.MaxPageAgeSinceLastRequest=3");
}

TEST(the_pool_for_full_resolution_has_no_bias) {
    const char *trace = patrol();
    const cJSON *curve = vsmsim_json("curve %s --quality high", trace);
    assert_string_equal(text_at(curve, "tier"), "high");
    const char *run = textf("run %s --quality high -o /dev/null --set MaxPhysicalPages", trace);
    const cJSON *enough = vsmsim_json("%s=%g", run, number_at(curve, "min_pool_full_resolution"));
    assert_near(number_at(enough, "max.resolution.global_bias"), 0, 0);
    assert_true(number_at(vsmsim_json("%s=%g", run, number_at(curve, "min_pool")), "max.resolution.global_bias") > 0);
}

// In frame 1 the sun comes to rest, so every page is drawn whole and the misses' costs are the frame's.
TEST(requests_for_libcachesim_have_sizes_and_the_costs_of_misses) {
    trace_begin(160, 90);
    trace_add(0, GROUND SUN ONLOOKER ADD("ball", "sphere", "'scale':6,'nanite':false"));
    const char *run =
        textf("run %s --set MaxPhysicalPages=128 --set ForceFullPageClears=1 -o $SCRATCH/costs.jsonl", trace_end(3));
    shell_ok("vsmsim %s --requests $SCRATCH/plain.csv", run);
    shell_ok("vsmsim %s --requests $SCRATCH/costs.csv --requests-format libcachesim", run);
    assert_string_equal(shell_ok("cut -d, -f1,2 $SCRATCH/costs.csv"), file_text(scratch_path("plain.csv")));
    assert_string_equal(shell_ok("cut -d, -f3 $SCRATCH/costs.csv | uniq"), "size\n131072\n");
    const cJSON *drawn = vsmsim_json("show $SCRATCH/costs.jsonl --range 1:1");
    for (int frame = 1; frame <= 3; frame++) { // a hit costs what the miss would have
        double sum = atof(shell_ok("awk -F, '$1 == %d { sum += $4 } END { print sum }' $SCRATCH/costs.csv", frame));
        assert_near(sum, number_at(drawn, "total.work.cost"), number_at(drawn, "total.pages.requested") / 2 + 1);
    }
    assert_string_equal(shell_ok("vsmsim curve --requests $SCRATCH/costs.csv --csv"),
                        shell_ok("vsmsim curve --requests $SCRATCH/plain.csv --csv"));
    assert_fails(vsmsim("%s --requests-format libcachesim", run), 2, "needs --requests");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_requests_file_gives_every_size),
        cmocka_unit_test(the_shared_options_apply),
        cmocka_unit_test(faulty_requests_are_refused),
        cmocka_unit_test(lru_equals_the_gpu_at_each_size),
        cmocka_unit_test(lru_equals_the_gpu_when_pages_expire),
        cmocka_unit_test(the_pool_for_full_resolution_has_no_bias),
        cmocka_unit_test(requests_for_libcachesim_have_sizes_and_the_costs_of_misses),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
