// The bound on the mesh cache. The big files are sparse.
#include "support/testing.h"

static void load_sphere(void) {
    const char *trace = scratch_file("trace.jsonl", "{\"format\":\"vsmsim-trace\",\"version\":1}\n{\"frame\":0,"
                                                    "\"events\":[{\"op\":\"mesh\",\"id\":1,\"shape\":\"sphere\"}]}\n");
    shell_ok("MESA_SHADER_CACHE_DIR=$XDG_CACHE_HOME XDG_CACHE_HOME=$SCRATCH vsmsim run %s --resolution 16x16 -o -",
             trace);
}

TEST(the_entries_used_longest_ago_make_room) {
    shell_ok(
        "mkdir $SCRATCH/vsmsim && cd $SCRATCH/vsmsim && truncate -s 900M {1,2,3}.clusters 4.clusters.partial notes &&"
        "for age in 1 2 3 4; do touch -d \"$age days ago\" $age.*; done && touch -d '9 days ago' notes");
    load_sphere();
    assert_string_equal(shell_ok("cd $SCRATCH/vsmsim && echo ?.* notes*"), "1.clusters 2.clusters notes\n");

    shell_ok("touch -d '5 days ago' $SCRATCH/vsmsim/???*.clusters");
    load_sphere();
    assert_string_equal(shell_ok("find $SCRATCH/vsmsim -type f -mmin -60 | wc -l"), "1\n");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_entries_used_longest_ago_make_room)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
