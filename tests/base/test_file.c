#include "base/file.h"
#include "base/output_file.h"
#include "support/testing.h"

#include <stdlib.h>

static const char *refusal(const char *path, size_t limit) {
    Bytes bytes;
    Error error;
    assert_false(file_read(path, limit, &bytes, &error));
    assert_int_equal(error.status, STATUS_BAD_INPUT);
    return textf("%s", error.message);
}

TEST(a_write_replaces_the_file_and_leaves_nothing_else) {
    Error error;
    Bytes bytes;
    assert_true(folder_create(scratch_path("a/b"), &error));
    const char *path = scratch_file("a/b/file", "older and longer");
    assert_true(output_save(path, "new", 3, &error));
    assert_true(file_read(path, 3, &bytes, &error));
    assert_int_equal(bytes.size, 3);
    assert_string_equal((char *)bytes.data, "new");
    assert_string_equal(shell_ok("ls $SCRATCH/a/b"), "file\n");
    free(bytes.data);
}

TEST(only_regular_files_within_the_limit_are_read) {
    assert_contains(refusal(scratch_file("four", "1234"), 3), "the limit is 3");
    assert_contains(refusal(scratch_path("absent"), 3), "No such file");
    shell_ok("mkfifo $SCRATCH/pipe");
    assert_contains(refusal(scratch_path("pipe"), 3), "not a regular file");
    assert_contains(refusal(scratch_path("."), 3), "not a regular file");
}

TEST(names_are_relative_to_the_file_that_mentions_them) {
    static const char *const cases[][3] = {{"a/b.gltf", "c.bin", "a/c.bin"}, {"b.gltf", "c", "c"}, {"a/b", "/c", "/c"}};
    for (int i = 0; i < 3; i++) {
        char *path = path_beside(cases[i][0], cases[i][1]);
        assert_string_equal(path, cases[i][2]);
        free(path);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_write_replaces_the_file_and_leaves_nothing_else),
        cmocka_unit_test(only_regular_files_within_the_limit_are_read),
        cmocka_unit_test(names_are_relative_to_the_file_that_mentions_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
