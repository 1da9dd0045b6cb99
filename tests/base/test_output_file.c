#include "base/output_file.h"
#include "support/testing.h"

#include <sys/wait.h>
#include <unistd.h>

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

TEST(what_is_left_over_goes_unless_it_is_in_use_or_an_input) {
    const char *path = scratch_file("left/out", "old");
    OutputFile running, latest;
    assert_true(output_open(&running, path, &error));
    shell_ok("cd $SCRATCH/left && touch out.partial.{2,5,6} out.2.partial");
    output_protect(scratch_path("left/out.partial.6"));
    assert_true(output_check(path, &error));
    assert_string_equal(shell_ok("ls $SCRATCH/left | wc -l"), "6\n");
    assert_true(output_open(&latest, path, &error));
    assert_true(output_commit(&latest, &error) && output_commit(&running, &error));
    assert_string_equal(shell_ok("LC_ALL=C ls $SCRATCH/left"), "out\nout.2.partial\nout.partial.6\n");
}

TEST(a_writer_whose_file_was_taken_commits_nobody_elses) {
    const char *path = scratch_file("taken/out", "old");
    OutputFile file;
    assert_true(output_open(&file, path, &error));
    shell_ok("cd $SCRATCH/taken && rm out.partial && printf half > out.partial");
    assert_false(output_commit(&file, &error));
    assert_string_equal(shell_ok("cat $SCRATCH/taken/*"), "oldhalf");
}

TEST(writers_that_race_all_succeed) {
    enum { WRITERS = 4, ROUNDS = 500 };
    const char *path = scratch_file("race/out", "old");
    for (int i = 0; i < WRITERS; i++) {
        if (fork() != 0)
            continue;
        for (int round = 0; round < ROUNDS; round++)
            if (!output_save(path, "new", 3, &error))
                _exit(1);
        _exit(0);
    }
    for (int i = 0, status = 1; i < WRITERS; i++)
        assert_true(wait(&status) > 0 && status == 0);
    assert_string_equal(shell_ok("cd $SCRATCH/race && ls && cat out"), "out\nnew");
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
        cmocka_unit_test(what_is_left_over_goes_unless_it_is_in_use_or_an_input),
        cmocka_unit_test(a_writer_whose_file_was_taken_commits_nobody_elses),
        cmocka_unit_test(writers_that_race_all_succeed),
        cmocka_unit_test(links_and_permissions_survive),
        cmocka_unit_test(an_input_is_safe_under_every_name),
        cmocka_unit_test(a_wrong_path_is_the_users_fault_and_a_full_disk_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
