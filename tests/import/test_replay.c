// Imported and recorded traces through the whole pipeline.
#include "recorder/vsmtrace.h"
#include "support/blockout.h"

#define SMALL "--resolution 160x90"
#define YARD "{'name':'ground'," SQUARE ",'scale':[20,1,20]},{'name':'crate'," CUBE ",'translation':[0,0.5,0]}"

static const char *frame_lines(const char *arguments) {
    const char *lines =
        shell_ok("cd $SCRATCH && vsmsim run %s " SMALL " --hash-depth -o - | grep '\"type\":\"frame\"'", arguments);
    assert_true(number_at(parsed_json(textf("%.*s", (int)strcspn(lines, "\n"), lines)), "work.texels") > 0);
    return lines;
}

TEST(a_model_runs_like_its_imported_trace) {
    const char *model = blockout("a/yard.gltf", "0,1", YARD, SLIDE("push", 1));
    const char *options = "--path walk --fps 2 --duration 3 --instances crate:nanite=false";
    play_imported(model, textf("%s " SMALL, options));
    assert_string_equal(frame_lines(textf("a/yard.gltf %s", options)), frame_lines("imported.jsonl"));
    Outcome direct = shell("cd $SCRATCH && vsmsim run a/yard.gltf --frames 1 " SMALL " && ls");
    assert_contains(direct.err, "added a sun");
    assert_contains(direct.out, "\nyard.stats.jsonl.zst\n");
    assert_fails(vsmsim("run $SCRATCH/imported.jsonl --scale 2 -o /dev/null"), 2, "--scale is for a glTF file");
}

TEST(a_recording_gives_the_stats_of_the_hand_written_trace) {
    quoted_file("written.jsonl",
                TRACE_HEADER FRAME(0,
                                   BOX_MESH ",{'op':'add','id':'floor','mesh':'box','scale':[30,0.1,30]},"
                                            "{'op':'add','id':7,'mesh':'box','nanite':false},"
                                            "{'op':'light','id':'sun','type':'directional','direction':[0.4,-1,0.3]},"
                                            "{'op':'camera','position':[0,2,8],'look_at':[0,0,0]}")
                    FRAME(2, "{'op':'update','id':7,'position':[0.3333333333333333,0.5,0]}") "{'frame':4}\n");
    VsmTrace *trace = vsmtrace_open(scratch_path("recorded.jsonl.zst"), NULL);
    vsmtrace_mesh_shape(trace, "box", "box");
    vsmtrace_add(trace, "floor", "box");
    vsmtrace_vector(trace, "scale", 30, 0.1, 30);
    vsmtrace_add(trace, vsmtrace_id(7).text, "box");
    vsmtrace_flag(trace, "nanite", false);
    vsmtrace_light(trace, "sun", "directional");
    vsmtrace_vector(trace, "direction", 0.4, -1, 0.3);
    vsmtrace_camera(trace);
    vsmtrace_position(trace, 0, 2, 8);
    vsmtrace_vector(trace, "look_at", 0, 0, 0);
    for (int frame = 1; frame <= 4; frame++) {
        vsmtrace_frame(trace, frame);
        vsmtrace_move(trace, (uint64_t[]){7}, (double[]){1.0 / 3, 0.5, 0}, NULL, frame == 2);
    }
    assert_true(vsmtrace_close(trace));
    assert_string_equal(frame_lines("recorded.jsonl.zst"), frame_lines("written.jsonl"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_model_runs_like_its_imported_trace),
        cmocka_unit_test(a_recording_gives_the_stats_of_the_hand_written_trace),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
