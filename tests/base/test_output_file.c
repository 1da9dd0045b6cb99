#include "base/output_file.h"
#include "support/testing.h"

static Error error;

TEST(the_old_file_stands_until_the_new_one_is_whole) {
    const char *path = scratch_file("one/out", "old");
    OutputFile first;
    OutputFile second;
    assert_true(output_open(&first, path, &error));
    assert_true(output_open(&second, path, &error));
    fputs("first", first.stream);
    fputs("second", second.stream);
    assert_true(output_flush(&first, &error));
    output_discard(&second);
    assert_string_equal(file_text(path), "old");
    assert_true(output_commit(&first, &error));
    assert_string_equal(file_text(path), "first");
    assert_string_equal(shell_ok("ls $SCRATCH/one"), "out\n");
}

TEST(links_and_permissions_survive) {
    shell_ok("cd $SCRATCH && echo old > private && chmod 600 private && ln -s private link");
    assert_true(output_save(scratch_path("link"), "new", 3, &error));
    assert_string_equal(shell_ok("cd $SCRATCH && readlink link && stat -c %%a private && cat private"),
                        "private\n600\nnew");
}

TEST(an_input_is_safe_under_every_name) {
    const char *input = scratch_file("input", "precious");
    shell_ok("cd $SCRATCH && ln input hard && ln -s input soft");
    OutputFile opened_earlier;
    assert_true(output_open(&opened_earlier, input, &error));
    output_protect(input);
    assert_false(output_commit(&opened_earlier, &error));
    assert_false(output_save(scratch_path("hard"), "", 0, &error));
    assert_false(output_save(scratch_path("soft"), "", 0, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_string_equal(file_text(input), "precious");
}

TEST(a_wrong_path_is_the_users_fault_and_a_full_disk_is_not) {
    assert_false(output_save(scratch_path("no/such/folder"), "x", 1, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_false(output_save(scratch_path(""), "x", 1, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    assert_false(output_save("/dev/full", "x", 1, &error));
    assert_int_equal(error.status, STATUS_SYSTEM_FAILED);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_old_file_stands_until_the_new_one_is_whole),
        cmocka_unit_test(links_and_permissions_survive),
        cmocka_unit_test(an_input_is_safe_under_every_name),
        cmocka_unit_test(a_wrong_path_is_the_users_fault_and_a_full_disk_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
