// The whole pipeline against fresh drawings. VSMSIM_SEEDS=FIRST:LAST picks other seeds.
#include "stats/selection.h"
#include "support/random_trace.h"
#include "support/testing.h"

#include <stdlib.h>

#define FRAMES 40

// Returns the stale pixels of all the traces.
static double verify_seeds(bool exact) {
    const char *range = getenv("VSMSIM_SEEDS");
    Selection seeds;
    assert_true(selection_set_range(&seeds, range ? range : "1:3", &(Error){0}));
    double stale = 0;
    int failures = 0;
    for (int64_t seed = seeds.first; seed <= seeds.last; seed++) {
        const char *trace = random_trace((RandomTrace){(uint32_t)seed, FRAMES, exact});
        Outcome outcome = vsmsim("verify %s --json %s", trace, exact ? "--strict" : "");
        if (outcome.status == 0) {
            stale += number_at(parsed_json(outcome.out), "stale_pixels");
            continue;
        }
        failures++;
        shell_ok("mkdir -p build/failed && cp -r $SCRATCH/* build/failed");
        print_error("build/failed/random%s: %s", strrchr(trace, '/'), outcome.err);
    }
    assert_int_equal(failures, 0);
    return stale;
}

TEST(without_accepted_staleness_every_texel_is_fresh) {
    assert_true(verify_seeds(true) == 0);
}

TEST(all_other_staleness_has_a_reason) {
    assert_true(verify_seeds(false) > 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(without_accepted_staleness_every_texel_is_fresh),
        cmocka_unit_test(all_other_staleness_has_a_reason),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
