#include "support/testing.h"

// Pages 1 and 2, then 3 and 4, then all four.
#define REQUESTS \
    "frame,page\n10,1\n10,2\n11,3\n11,18446744073709551615\n14,1\n14,2\n14,3\n14,18446744073709551615\n14,3\n"

static const char *requests(const char *text) {
    return textf("curve --requests %s", scratch_file("requests.csv", text));
}

TEST(a_requests_file_gives_every_size) {
    assert_string_equal(shell_ok("vsmsim %s --pools all --csv", requests(REQUESTS)),
                        "pool,mib,overflow,lru,optimal\n1,0.125,5,2,2\n2,0.250,2,4,4\n3,0.375,1,4,4\n4,0.500,0,4,4\n");
    const cJSON *result = vsmsim_json("%s", requests(REQUESTS));
    assert_near(number_at(result, "min_pool"), 4, 0);
    assert_near(number_at(result, "min_pool_mib"), 0.5, 0);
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

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_requests_file_gives_every_size),
        cmocka_unit_test(the_shared_options_apply),
        cmocka_unit_test(faulty_requests_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
