// Replays the fuzzers' seeds and every input that once broke a reader, under the sanitizers.
#include "fuzz/targets.h"
#include "support/testing.h"

#include <glob.h>

TEST(kept_cases_do_no_harm) {
    for (const NamedTarget *target = FUZZ_TARGETS; target->name; target++) {
        glob_t found;
        assert_int_equal(glob(textf("tests/fuzz/cases/%s/*", target->name), 0, NULL, &found), 0);
        for (size_t i = 0; i < found.gl_pathc; i++)
            target->read(found.gl_pathv[i]);
        globfree(&found);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(kept_cases_do_no_harm),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
