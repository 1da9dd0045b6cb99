#include "support/blockout.h"

#include <stdio.h>

static Vec3 vec3_at(const cJSON *root, const char *path) {
    return (Vec3){number_at(root, textf("%s.0", path)), number_at(root, textf("%s.1", path)),
                  number_at(root, textf("%s.2", path))};
}

TEST(a_trace_gives_its_peaks_and_exact_bounds) {
    const char *path = quoted_file(
        "t.jsonl", TRACE_HEADER FRAME(10, BOX_MESH ",{'op':'mesh','id':'tri','positions':[0,0,0,4,0,0,0,4,0],'indices':"
                                                   "[0,1,2]},{'op':'add','id':1,'mesh':'box'},"
                                                   "{'op':'add','id':2,'mesh':'tri','matrix':[1,1,0,0,-1,1,0,0,0,0,1,0,"
                                                   "0,0,0,1]},{'op':'light','id':3,'type':'point'},{'op':'camera'}")
                       FRAME(11, "{'op':'remove','id':2},{'op':'add','id':2,'mesh':'box','position':[0,0,9]}")
                           FRAME(69, "{'op':'remove','id':1},{'op':'remove','id':3}"));
    const cJSON *info = vsmsim_json("info %s", path);
    static const struct {
        const char *key;
        double value;
    } expected[] = {{"frames", 60},   {"first_frame", 10}, {"seconds", 1}, {"triangles", 24},
                    {"instances", 2}, {"meshes", 2},       {"lights", 1},  {"cameras", 1}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(number_at(info, expected[i].key), expected[i].value, 1e-9);
    assert_vec3(vec3_at(info, "bounds.min"), -4, -0.5, -0.5);
    assert_vec3(vec3_at(info, "bounds.max"), 4, 4, 9.5);
    assert_contains(shell_ok("zstd < %s | vsmsim info -", path), "-4, -0.5, -0.5 to 4, 4, 9.5");
}

static const char *names_of(const char *file, const char *list) {
    return shell_ok("vsmsim info %s --json | jq -j '.names.%s | map(join(\" \")) | join(\", \")'", file, list);
}

TEST(groups_lights_cameras_and_clips_are_listed) {
    const char *model = blockout("a/yard.gltf", "0,1,2",
                                 "{" CUBE ",'extras':{'group':'crates'}},{'name':'eye'," BALL "," LENS "},"
                                 "{'name':'lamp'," BULB "}",
                                 SLIDE("push", 0));
    assert_string_equal(names_of(model, "groups"), "crates 1, ball 1");
    assert_string_equal(names_of(model, "lights"), "lamp");
    assert_string_equal(names_of(model, "cameras"), "eye");
    const char *trace = quoted_file(
        "names.jsonl",
        TRACE_HEADER FRAME(0, BOX_MESH
                           ",{'op':'add','id':1,'mesh':'box'},{'op':'add','id':2,'mesh':'box','group':'guards'}")
            FRAME(1, "{'op':'add','id':3,'mesh':'box'},{'op':'update','id':1,'group':'guards'},"
                     "{'op':'light','id':'torch','type':'point','group':'fire'}")
                FRAME(2, "{'op':'remove','id':1},{'op':'remove','id':'torch'},{'op':'scene','id':'y','file':'a/"
                         "yard.gltf'}"));
    assert_string_equal(names_of(trace, "groups"), "box 1, guards 2, y/cube 1, y/ball 1");
    assert_string_equal(names_of(trace, "lights"), "torch, y/lamp");
    assert_string_equal(names_of(trace, "light_groups"), "fire");
    assert_string_equal(names_of(trace, "cameras"), "y/eye/camera");
    assert_string_equal(names_of(trace, "clips"), "push 2");
    assert_contains(shell_ok("vsmsim info %s", trace), "\n  box (1), guards (2), y/cube (1), y/ball (1)\n");
}

TEST(an_empty_trace_has_no_bounds) {
    const cJSON *info = vsmsim_json("info %s", quoted_file("empty.jsonl", TRACE_HEADER));
    assert_true(number_at(info, "frames") == 0 && cJSON_IsNull(json_at(info, "bounds")));
}

TEST(faults_end_with_status_2) {
    assert_fails(vsmsim("info $SCRATCH/none.jsonl"), 2, "none.jsonl: cannot open it");
    assert_fails(vsmsim("info $SCRATCH"), 2, "folder");
    const char *path =
        quoted_file("set.jsonl", TRACE_HEADER FRAME(0, "{'op':'set','settings':{'MaxPhysicalPages':'many'}}"));
    assert_fails(vsmsim("info %s", path), 2, "set.jsonl:2");
    Outcome outcome = vsmsim("info %s", quoted_file("escape.jsonl", TRACE_HEADER FRAME(0, "{'op':'\\u001b[2J'}")));
    assert_fails(outcome, 2, "escape.jsonl:2: unknown op");
    assert_lacks(outcome.err, "\x1b");
}

static void check_corner(const cJSON *info, const char *key, const char *expected) {
    for (int axis = 0; strcmp(expected, "-") != 0 && axis < 3; axis++) {
        char *end;
        double value = strtod(expected, &end);
        expected = end + (*end == ',');
        assert_near(number_at(info, textf("bounds.%s.%d", key, axis)), value, 2e-4 + 1e-4 * fabs(value));
    }
}

// Each file alone, and as a trace's scene.
TEST(real_files_agree_with_another_reader) {
    char *rows = (char *)textf("%s", file_text(data_path("data/expected.tsv")));
    strsep(&rows, "\n");
    for (char *row; (row = strsep(&rows, "\n")) && *row;) {
        const char *path = data_path(textf("data/%s", strsep(&row, "\t")));
        double triangles = strtod(strsep(&row, "\t"), NULL);
        const char *min = strsep(&row, "\t"), *max = strsep(&row, "\t");
        const char *trace = textf(TRACE_HEADER FRAME(0, "{'op':'scene','id':'s','animation':null,'file':'%s'}"), path);
        const char *files[] = {path, quoted_file("scene.jsonl", trace)};
        for (size_t i = 0; i < COUNT_OF(files); i++) {
            const cJSON *info = vsmsim_json("info '%s'", files[i]);
            assert_near(number_at(info, "triangles"), triangles, 0);
            check_corner(info, "min", min);
            check_corner(info, "max", max);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_trace_gives_its_peaks_and_exact_bounds),
        cmocka_unit_test(groups_lights_cameras_and_clips_are_listed),
        cmocka_unit_test(an_empty_trace_has_no_bounds),
        cmocka_unit_test(faults_end_with_status_2),
        cmocka_unit_test(real_files_agree_with_another_reader),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
