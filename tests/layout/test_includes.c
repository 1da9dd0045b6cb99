// Folders depend on each other in one direction only.
#include "support/testing.h"

TEST(no_folders_include_each_other) {
    shell_ok("scripts/include-cycles");
}

static Outcome check_scratch_tree(void) {
    return shell("check=$PWD/scripts/include-cycles; cd $SCRATCH; \"$check\"");
}

TEST(a_cycle_through_a_subfolder_and_the_shaders_is_found) {
    scratch_file("src/a/a.h", "#include \"a/inner/inner.h\"\n#include \"generated.h\"\n");
    scratch_file("src/a/inner/inner.h", "#include \"common/shared.h\"\n");
    scratch_file("shaders/common/shared.h", "#include \"beside.h\"\n");
    scratch_file("shaders/common/beside.h", "");
    assert_int_equal(check_scratch_tree().status, 0);
    scratch_file("shaders/common/beside.h", "#include \"../../src/a/a.h\"\n");
    assert_fails(check_scratch_tree(), 1, "src/a/inner");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_folders_include_each_other),
        cmocka_unit_test(a_cycle_through_a_subfolder_and_the_shaders_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
