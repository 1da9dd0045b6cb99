#include "base/parallel.h"
#include "support/played.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#define CLEAN TRACE_HEADER FRAME(0, BOX_MESH ",{'op':'add','id':'café','mesh':'box'}") "{'frame':2}\n"

static uint64_t hash_of(const char *path) {
    play_with((PlaybackOptions){.path = path, .without_clusters = true});
    Error error;
    PlaybackStatus status;
    while ((status = playback_next(playing(), &error)) == PLAYBACK_FRAME)
        continue;
    assert_int_equal(status, PLAYBACK_END);
    return playback_trace_hash(playing());
}

TEST(the_hash_ignores_how_a_file_was_saved) {
    uint64_t clean = hash_of(quoted_file("clean", CLEAN));
    shell_ok(
        "cd $SCRATCH; zstd -q clean; (printf '\\xef\\xbb\\xbf'; sed 's/$/\\r\\n \\r/' clean | head -c -5) > windows");
    assert_int_equal(hash_of(scratch_path("clean.zst")), clean);
    assert_int_equal(hash_of(scratch_path("windows")), clean);
    assert_int_not_equal(hash_of(quoted_file("longer", CLEAN "{'frame':3}")), clean);
}

TEST(spelling_does_not_matter) {
    const Scene *scene =
        play("{ 'version' : 1.0 , 'resolution' : [ 6.4e2 , 360.0 ] , 'format' : 'vsmsim-trace' }\n"
             "{'events':[{'shape':'box','id':7,'op':'mesh'},{'id':'caf\\u00e9','mesh':'7','op':'add','comment':['x']},"
             "{'op':'add','id':-12.0,'mesh':7.0},{'op':'update','id':'-12','position':[1,2,3]}],'frame':3.0}");
    assert_int_equal(scene->frame, 3);
    assert_int_equal(scene->resolution[0], 640);
    assert_string_equal(instance_named("café")->group, "7");
    assert_vec3(instance_named("-12")->transform.origin, 1, 2, 3);
}

TEST(lines_arrive_in_order_from_any_number_of_threads) {
    enum { FRAMES = 20000 };
    FILE *file = fopen(quoted_file("long", CLEAN), "a");
    for (int frame = 3; frame < FRAMES; frame++)
        fprintf(file, "{\"frame\":%d,%*s\"events\":[{\"op\":\"move\",\"ids\":[\"café\"],\"positions\":[%d,0,0]}]}\n",
                frame, frame % 997 ? 0 : 300000, "", frame);
    fputs("wrong\nalso wrong\n", file);
    fclose(file);
    for (unsigned threads = 1; threads <= 8; threads *= 2) {
        parallel_set_thread_count(threads);
        const Scene *scene = play_with((PlaybackOptions){.path = scratch_path("long"), .without_clusters = true});
        while (play_next()->frame < FRAMES - 1)
            assert_true(scene->instances[0].transform.origin.x == (scene->frame < 3 ? 0 : scene->frame));
        assert_contains(fault_of(scratch_path("long")), "long:20001: ");
    }
    parallel_set_thread_count(0);
}

TEST(a_pipe_that_stays_open_neither_holds_back_frames_nor_blocks_closing) {
    const char *text = file_text(quoted_file("clean", CLEAN "\n"));
    shell_ok("mkfifo $SCRATCH/live");
    int writer = open(scratch_path("live"), O_RDWR);
    assert_int_equal(write(writer, text, strlen(text)), strlen(text));
    play_with((PlaybackOptions){.path = scratch_path("live"), .without_clusters = true});
    assert_int_equal(play_next()->frame, 1);
    assert_true(playback_progress(playing()) < 0);
    play(CLEAN);
    close(writer);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_hash_ignores_how_a_file_was_saved),
        cmocka_unit_test(spelling_does_not_matter),
        cmocka_unit_test(lines_arrive_in_order_from_any_number_of_threads),
        cmocka_unit_test(a_pipe_that_stays_open_neither_holds_back_frames_nor_blocks_closing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
