#include "support/testing.h"

#include "base/memory.h"
#include "recorder/vsmtrace.h"

#include <errno.h>
#include <locale.h>
#include <math.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

static VsmTrace *open_trace(const char *name, const VsmTraceOptions *options) {
    VsmTrace *trace = vsmtrace_open(scratch_path(name), options);
    assert_non_null(trace);
    return trace;
}

static const char *frame_lines(const char *name) {
    return strchr(shell_ok("zstdcat -f $SCRATCH/%s", name), '\n') + 1;
}

static double frames_replayed(const char *name) {
    return number_at(vsmsim_json("info $SCRATCH/%s", name), "frames");
}

TEST(events_come_out_as_the_format_spells_them) {
    VsmTrace *trace = open_trace("a.jsonl", &(VsmTraceOptions){VSMTRACE_SPACE_UNREAL, 640, 360, .fps = 29.97});
    vsmtrace_frame(trace, 5);
    vsmtrace_mesh(trace, "m", (float[]){0, 0, 0, 0.1F, 0, 0, 0, 1, 0}, 3, (uint32_t[]){0, 1, 2}, 1);
    vsmtrace_add(trace, vsmtrace_id(7).text, "m");
    vsmtrace_begin_object(trace, "wpo");
    vsmtrace_number(trace, "amplitude", 30);
    vsmtrace_flag(trace, "always_evaluate", true);
    vsmtrace_end_object(trace);
    vsmtrace_text(trace, "animation", NULL);
    vsmtrace_frame(trace, 6);
    vsmtrace_frame_at(trace, 7, 0.25);
    vsmtrace_move(trace, (uint64_t[]){7}, (double[]){1, 2, 3}, (double[]){0, 0, 0, 1}, 1);
    vsmtrace_set(trace, "Cache", "0");
    vsmtrace_mark(trace, "a \"b\"\\\n\xc3\xa9");
    vsmtrace_frame(trace, 9);
    assert_true(vsmtrace_close(trace));
    assert_string_equal(
        shell_ok("tr '\"' \"'\" < $SCRATCH/a.jsonl"),
        "{'format':'vsmsim-trace','version':1,'space':'unreal','resolution':[640,360],'fps':29.97}\n"
        "{'frame':5,'events':[{'op':'mesh','id':'m','positions':[0,0,0,0.1,0,0,0,1,0],'indices':[0,1,2]},"
        "{'op':'add','id':'7','mesh':'m','wpo':{'amplitude':30,'always_evaluate':true},'animation':null}]}\n"
        "{'frame':7,'time':0.25,'events':[{'op':'move','ids':[7],'positions':[1,2,3],'rotations':[0,0,0,1]},"
        "{'op':'set','settings':{'Cache':'0'}},{'op':'mark','label':'a \\'b\\'\\\\\\u000a\xc3\xa9'}]}\n"
        "{'frame':9,'events':[]}\n");
    assert_near(frames_replayed("a.jsonl"), 5, 0);
}

TEST(a_chain_of_lods_is_whole_or_left_out) {
    VsmTrace *trace = open_trace("lods.jsonl", NULL);
    vsmtrace_mesh_shape(trace, "a", "plane");
    vsmtrace_mesh_shape(trace, "b", "box");
    vsmtrace_lods(trace, (const char *[]){"a", NULL}, (double[]){0.5, 0.1}, 2);
    vsmtrace_lods(trace, (const char *[]){"a"}, (double[]){NAN}, 1);
    vsmtrace_mesh_shape(trace, "c", "sphere");
    vsmtrace_lods(trace, (const char *[]){"b", "a"}, (double[]){0.5, 0.125}, 2);
    assert_false(vsmtrace_close(trace));
    assert_contains(shell_ok("tr '\"' \"'\" < $SCRATCH/lods.jsonl"),
                    "'box'},{'op':'mesh','id':'c','shape':'sphere','lods':[{'mesh':'b','screen_size':0.5},"
                    "{'mesh':'a','screen_size':0.125}]}");
    assert_near(frames_replayed("lods.jsonl"), 1, 0);
}

TEST(a_locale_with_a_decimal_comma_changes_nothing) {
    scratch_file("comma.def", "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    shell("localedef -c -i $SCRATCH/comma.def $SCRATCH/comma"); // it warns of the missing categories
    setenv("LOCPATH", scratch_path(""), 1);
    assert_non_null(setlocale(LC_NUMERIC, "comma"));
    assert_string_equal(localeconv()->decimal_point, ",");
    VsmTrace *trace = open_trace("locale.jsonl", NULL);
    vsmtrace_camera(trace);
    vsmtrace_position(trace, 1234.5, 0x1p-60, 0x1p60);
    assert_true(vsmtrace_close(trace));
    setlocale(LC_NUMERIC, "C");
    unsetenv("LOCPATH");
    assert_contains(frame_lines("locale.jsonl"), "[1234.5,86736173798840355e-35,11529215046068470e+2]");
}

TEST(bad_arguments_lose_only_themselves) {
    VsmTrace *trace = open_trace("bad.jsonl", NULL);
    vsmtrace_frame(trace, 3);
    vsmtrace_update(trace, "a");
    vsmtrace_position(trace, 0, NAN, 0);
    vsmtrace_number(trace, "scale", 2);
    vsmtrace_add(trace, "b", NULL);
    vsmtrace_number(trace, "scale", 3);
    vsmtrace_frame(trace, 2);
    vsmtrace_move(trace, (uint64_t[]){1, 2, 3}, (double[]){1, 1, 1, 2, INFINITY, 2, 3, 3, 3}, NULL, 3);
    vsmtrace_mesh(trace, "m", (float[]){0, 0, 0}, 1, (uint32_t[]){0, 0, 1}, 1);
    assert_string_equal(vsmtrace_error(trace), "frame 3: position: not a finite number");
    assert_false(vsmtrace_close(trace));
    assert_string_equal(shell_ok("tail -n +2 $SCRATCH/bad.jsonl | tr -d '\"'"),
                        "{frame:3,events:[{op:update,id:a,scale:2},{op:move,ids:[1],positions:[1,1,1]},"
                        "{op:move,ids:[3],positions:[3,3,3]},{op:mesh,id:m,positions:[],indices:[]}]}\n");
}

TEST(failures_of_the_disk_are_reported) {
    assert_null(vsmtrace_open(scratch_path("no/such/folder.jsonl"), NULL));
    assert_int_equal(errno, ENOENT);
    vsmtrace_camera(NULL);
    vsmtrace_position(NULL, 1, 2, 3);
    assert_false(vsmtrace_close(NULL));

    VsmTrace *trace = vsmtrace_open("/dev/full", NULL);
    assert_false(vsmtrace_flush(trace));
    assert_contains(vsmtrace_error(trace), "No space left");
    vsmtrace_mark(trace, "later");
    assert_false(vsmtrace_close(trace));
}

TEST(a_huge_frame_passes_a_tiny_queue_in_several_lines) {
    enum { COUNT = 50000 };
    static uint64_t ids[COUNT];
    static double positions[COUNT][3];
    VsmTrace *trace = open_trace("huge.jsonl.zst", &(VsmTraceOptions){.queue_bytes = 1});
    vsmtrace_mesh_shape(trace, "box", "box");
    for (size_t i = 0; i < COUNT; i++) {
        ids[i] = i;
        positions[i][0] = (double)i / 4;
        vsmtrace_add(trace, vsmtrace_id(i).text, "box");
    }
    vsmtrace_move(trace, ids, positions[0], NULL, COUNT);
    assert_true(vsmtrace_close(trace));
    assert_string_not_equal(shell_ok("zstdcat $SCRATCH/huge.jsonl.zst | grep -c '^{.frame.:0,'"), "1\n");
    const cJSON *info = vsmsim_json("info $SCRATCH/huge.jsonl.zst");
    assert_near(number_at(info, "frames"), 1, 0);
    assert_near(number_at(info, "instances"), COUNT, 0);
    assert_near(number_at(info, "bounds.max.0"), (COUNT - 1) / 4.0 + 0.5, 1e-9);
}

static void record_and_crash(const char *path) {
    VsmTrace *trace = vsmtrace_open(path, NULL);
    for (int frame = 0; frame < 130; frame++) {
        vsmtrace_frame(trace, frame);
        vsmtrace_camera(trace);
        vsmtrace_position(trace, frame, 0, 0);
        if (frame == 99)
            vsmtrace_flush(trace);
    }
    raise(SIGKILL);
}

TEST(a_crash_leaves_the_frames_up_to_the_last_flush) {
    static const char *const names[] = {"crash.jsonl", "crash.jsonl.zst"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const char *path = scratch_path(names[i]);
        pid_t child = fork();
        if (child == 0)
            record_and_crash(path);
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_true(WIFSIGNALED(status));
        assert_near(frames_replayed(names[i]), 100, 0);
    }
}

TEST(frames_reach_the_disk_without_a_flush) {
    VsmTrace *trace = open_trace("auto.jsonl", &(VsmTraceOptions){.flush_frames = 10});
    for (int frame = 0; frame <= 10; frame++)
        vsmtrace_frame(trace, frame);
    for (int tries = 0; tries < 2000 && !strstr(file_text(scratch_path("auto.jsonl")), "\"frame\":9"); tries++)
        usleep(10000);
    assert_string_equal(frame_lines("auto.jsonl"), "{\"frame\":0,\"events\":[]}\n{\"frame\":9,\"events\":[]}\n");
    assert_true(vsmtrace_close(trace));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(events_come_out_as_the_format_spells_them),
        cmocka_unit_test(a_chain_of_lods_is_whole_or_left_out),
        cmocka_unit_test(a_locale_with_a_decimal_comma_changes_nothing),
        cmocka_unit_test(bad_arguments_lose_only_themselves),
        cmocka_unit_test(failures_of_the_disk_are_reported),
        cmocka_unit_test(a_huge_frame_passes_a_tiny_queue_in_several_lines),
        cmocka_unit_test(a_crash_leaves_the_frames_up_to_the_last_flush),
        cmocka_unit_test(frames_reach_the_disk_without_a_flush),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
