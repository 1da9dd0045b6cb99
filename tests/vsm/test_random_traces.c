// The whole pipeline against fresh drawings. `make verify-random` tries many more seeds, and keeps the traces.
#include "support/random_trace.h"
#include "support/testing.h"

#define SEEDS 7

TEST(without_accepted_staleness_every_texel_is_fresh) {
    for (uint32_t seed = 1; seed <= SEEDS; seed++)
        assert_true(number_at(vsmsim_json("verify %s", random_trace(seed, true)), "stale_pixels") == 0);
}

TEST(all_other_staleness_has_a_reason) {
    double stale = 0;
    const char *reasons = "";
    for (uint32_t seed = 1; seed <= SEEDS; seed++) {
        const cJSON *verdict = vsmsim_json("verify %s", random_trace(seed, false)), *total;
        stale += number_at(verdict, "stale_pixels");
        cJSON_ArrayForEach(total, json_at(verdict, "totals")) reasons =
            textf("%s %s", reasons, text_at(total, "reason"));
    }
    assert_true(stale > 0);
    assert_contains(reasons, "mesh_lod");
    assert_contains(reasons, "draw_distance");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_accepted_staleness_every_texel_is_fresh),
        cmocka_unit_test(all_other_staleness_has_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
