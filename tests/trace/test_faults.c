#include "base/memory.h"
#include "scene/state.h"
#include "support/played.h"

#include <stdio.h>

typedef struct {
    const char *text, *message;
} Case;

#define CRATE "{'op':'add','id':'crate','mesh':'box'}"
#define UPDATE(fields) "{'op':'update','id':'crate'," fields "}"
#define LAMP(fields) "{'op':'light','id':'lamp','type':'spot'," fields "}"
#define CAMERA(fields) "{'op':'camera'," fields "}"

static const Case BAD_EVENTS[] = {
    {"{'op':'updte','id':'crate'}", "unknown op \"updte\"; did you mean update? (column 28)"},
    {"{'op':'teleportation'}", "the choices are mesh, scene, add,"},
    {"{'id':'crate'}", "no \"op\""},
    {"7", "expected an object"},
    {UPDATE("'postion':[0,0,0]"), "unknown update field \"postion\"; did you mean position?"},
    {"{'Visible':true,'id':'crate','op':'update'}", "did you mean visible?"},
    {UPDATE("'wpo':{'amplitud':1}"), "unknown wpo field \"amplitud\"; did you mean amplitude?"},
    {UPDATE("'surface':'watr'"), "did you mean water?"},
    {UPDATE("'scale':1,'scale':2"), "\"scale\" is given twice"},
    {UPDATE("'scale':1,5"), "decimals take a point"},
    {UPDATE("'position':[0,1,5,0]"), "\"position\": expected 3 numbers, found 4"},
    {UPDATE("'position':[0,'1',0]"), "\"position\": expected a number, found a string"},
    {UPDATE("'position':[0,NaN,0]"), "not a finite number"},
    {UPDATE("'position':[0,-Infinity,0]"), "not a finite number"},
    {UPDATE("'position':[0,1e999,0]"), "expected a finite number, found '1e999'"},
    {UPDATE("'position':[0,10000001,0]"), "limit of 10000 km"},
    {UPDATE("'visible':1"), "\"visible\": expected true or false"},
    {UPDATE("'rotation':[0,0,0,0]"), "length is 0"},
    {UPDATE("'rotator':[0,0,0]"), "\"space\":\"unreal\""},
    {UPDATE("'scale':1000001"), "scale of \"crate\" is past the limit"},
    {UPDATE("'matrix':[1,0,0,5,0,1,0,0,0,0,1,0,0,0,0,1]"), "not affine"},
    {UPDATE("'scale':2,'matrix':[1,0,0,0,0,1,0,0,0,0,1,0,0,0,0,1]"), "\"matrix\" and \"scale\" cannot both"},
    {UPDATE("'resident_lod':1.5"), "not a whole number"},
    {UPDATE("'animation':'run'"), "has no clip \"run\""},
    {UPDATE("'animation':0"), "has no clip 0"},
    {UPDATE("'wpo':{'amplitude':1001}"), "limits of 0 to 1000 m"},
    {UPDATE("'wpo':{'frequency':1001}"), "limits of 0 to 1000"},
    {UPDATE("'mesh':'boxx'"), "unknown mesh \"boxx\"; did you mean box?"},
    {"{'op':'update','id':'crat'}", "unknown id \"crat\": it was never added, or was removed; did you mean crate?"},
    {"{'op':'update','id':1.5}", "not a whole number"},
    {"{'op':'update','id':9007199254740993}", "below 2^53"},
    {"{'op':'update','id':'caf\xe9'}", "not valid UTF-8"},
    {"{'op':'add','id':'a'}", "no \"mesh\""},
    {CRATE, "already in use by an instance"},
    {BOX_MESH, "already defined"},
    {"{'op':'remove','mesh':'box'}", "still in use by \"crate\""},
    {"{'op':'remove','id':'box'}", "only a mesh has that name"},
    {"{'op':'remove'}", "either \"id\" or \"mesh\""},
    {"{'op':'move','ids':['crate'],'positions':[]}", "1 ids need 3 numbers"},
    {"{'op':'move','ids':['crate'],'positions':[1,2,3],'rotations':[]}", "1 ids need 4 numbers"},
    {"{'op':'move','ids':['crate'],'positions':[1,2]}", "groups of 3"},
    {"{'op':'move','ids':['crate',8],'positions':[1,2,3,4,5,6]}", "unknown id \"8\""},
    {"{'op':'mesh','id':'m'}", "a mesh needs"},
    {"{'op':'mesh','id':'m','positions':[0,0,0],'indices':[0,0,1]}", "mesh \"m\": "},
    {"{'op':'mesh','id':'m','positions':[0,0,0,99,0,0,0,1,0],'indices':[0,1,2]}," UPDATE("'mesh':'m','scale':2e5"),
     "size of \"crate\""},
    {"{'op':'mesh','id':'m','file':'missing.glb'}", "missing.glb: No such file"},
    {"{'op':'mesh','id':'m','file':'pipe.glb'}", "not a regular file"},
    {"{'op':'scene','id':'s','file':'.'}", "not a regular file"},
    {"{'op':'scene','id':'s','file':'https://example.invalid/a.glb'}", "never fetched"},
    {LAMP("'lod_bias':16.5"), "limits of -8 to 16"},
    {LAMP("'lod_bias':-8.5"), "limits of -8 to 16"},
    {"{'op':'light','id':'lamp'}", "needs a \"type\""},
    {"{'op':'light','id':'crate','type':'point'}", "already in use by an instance"},
    {LAMP("'range':1") ",{'op':'update','id':'lamp'}", "\"lamp\" is a light"},
    {LAMP("'direction':[0,0,0]"), "\"direction\": a zero vector"},
    {LAMP("'range':0"), "limits of 0.01 to 100000 m"},
    {LAMP("'cone':90"), "to 89 degrees"},
    {CAMERA("'fov':0"), "to 179 degrees"},
    {CAMERA("'fov':180"), "to 179 degrees"},
    {CAMERA("'near':0"), "limits of 0.001"},
    {CAMERA("'view':4"), "limits of 0 to 3"},
    {CAMERA("'viewport':[960,0,961,1080]"), "leaves the resolution"},
    {CAMERA("'viewport':[0,0,0.5,1]"), "not a whole number"},
    {CAMERA("'position':[1,2,3],'look_at':[1,2,3]"), "gives no direction"},
    {CAMERA("'look_at':[1,2,3],'rotation':[0,0,0,1]"), "cannot both"},
    {"{'op':'set','settings':{'Cache':[1]}}", "\"Cache\": expected a number"},
    {"{'op':'set','settings':{'Cache':1,'cache':0}}", "given twice"},
};

static const Case BAD_FILES[] = {
    {"", ":1: the file is empty"},
    {"{\n  'format': 'vsmsim-trace',\n", ":1: this is pretty-printed"},
    {"[" TRACE_HEADER, ":1: this is pretty-printed JSON or one array"},
    {"{'frame':0}\n", ":1: expected the header"},
    {"# recorded today\n" TRACE_HEADER,
     ":1: expected the header {\"format\":\"vsmsim-trace\",\"version\":1}, found a comment"},
    {TRACE_HEADER "{'frame':0}\r{'frame':1}", ":2: expected a line feed"},
    {TRACE_HEADER "{'frame':0,}", ":2: expected another field after the comma"},
    {"{'format':'vsmsim-stats','version':1}\n", ":1: the format is \"vsmsim-stats\""},
    {"{'novelty':{},'format':'vsmsim-trace','version':2}\n", ":1: the trace has version 2"},
    {"{'format':'vsmsim-trace'}\n", ":1: the header has no \"version\""},
    {"{'format':'vsmsim-trace','version':1,'resolution':[8193,1]}\n", ":1: \"resolution\": 8193 is outside"},
    {"{'format':'vsmsim-trace','version':1,'fps':0}\n", ":1: \"fps\": 0 is outside"},
    {"{'format':'vsmsim-trace','version':1,'space':'Unreal'}\n", ":1: unknown space \"Unreal\"; did you mean unreal?"},
    {TRACE_HEADER TRACE_HEADER, ":2: a second header"},
    {TRACE_HEADER BOX_MESH, ":2: an event stands alone"},
    {TRACE_HEADER "{'events':[]}", ":2: the line has no \"frame\""},
    {TRACE_HEADER "{'frame':0,'events':[\n", ":2: expected an object, found the end of the line"},
    {TRACE_HEADER "{'frame':0}{'frame':1}", ":2: expected the end of the line"},
    {TRACE_HEADER "{'frame':5}\n\n{'frame':4}", ":4: frame 4 is out of order"},
    {TRACE_HEADER "{'frame':-1}", ":2: \"frame\": -1 is outside"},
    {TRACE_HEADER "{'frame':1e15}", ":2: \"frame\": 1e+15 is outside"},
    {TRACE_HEADER "{'frame':0}\n{'frame':10000001}", ":3: the gap"},
    {TRACE_HEADER "{'frame':0,'time':2}\n{'frame':1,'time':1}", ":3: the time 1 is before"},
    {TRACE_HEADER "{'frame':0,'time':1}\n{'frame':0,'time':2}", ":3: frame 0 already has the time 1"},
};

TEST(a_bad_event_gets_its_line_and_cause) {
    shell_ok("mkfifo $SCRATCH/pipe.glb");
    for (size_t i = 0; i < COUNT_OF(BAD_EVENTS); i++) {
        const char *text = textf(TRACE_HEADER FRAME(0, BOX_MESH "," CRATE) FRAME(1, "%s"), BAD_EVENTS[i].text);
        const char *message = fault_of(quoted_file("bad.jsonl", text));
        assert_contains(message, BAD_EVENTS[i].message);
        assert_contains(message, "bad.jsonl:3: ");
    }
}

TEST(a_bad_file_gets_its_line_and_cause) {
    for (size_t i = 0; i < COUNT_OF(BAD_FILES); i++)
        assert_contains(fault_of(quoted_file("bad.jsonl", BAD_FILES[i].text)),
                        textf("bad.jsonl%s", BAD_FILES[i].message));
}

TEST(every_cut_of_a_line_is_refused) {
    const char *line =
        FRAME(0, BOX_MESH "," CRATE "," UPDATE("'group':'\\u00e9é','wpo':{'amplitude':1.5e0},'visible':true"));
    for (int length = 1; length < (int)strlen(line) - 1; length++)
        assert_contains(fault_of(quoted_file("cut.jsonl", textf(TRACE_HEADER "%.*s", length, line))), "cut.jsonl:2: ");
}

TEST(the_frames_before_a_fault_play) {
    play(TRACE_HEADER "{'frame':0}\n{'frame':1}\n{'fra");
    assert_int_equal(play_next()->frame, 1);
    Error error;
    assert_int_equal(playback_next(playing(), &error), PLAYBACK_FAILED);
    assert_int_equal(playback_next(playing(), &error), PLAYBACK_FAILED);
    assert_contains(error.message, ":4: ");
}

TEST(degenerate_content_replays) {
    const cJSON *summary = vsmsim_json("run tests/trace/degenerate.jsonl -o $SCRATCH/degenerate.stats.jsonl");
    assert_true(bool_at(summary, "complete") && number_at(summary, "frames") == 7);
    assert_true(number_at(summary, "total.pages.requested") > number_at(summary, "total.pages.coarse"));
}

// Pipes the header and what `generator` prints into the program, under caps on memory and processor time.
static Outcome run_capped(const char *generator, int megabytes) {
    return shell("{ cat %s; %s; } | (ulimit -d %d -t 60; vsmsim info -); exit ${PIPESTATUS[1]}",
                 quoted_file("header", TRACE_HEADER FRAME(0, BOX_MESH)), generator, megabytes * 1024);
}

// Endless lines of one event each, with a rising number between `before` and `after`.
static const char *endless(const char *before, const char *after) {
    const char *program = textf("s|.*|{'frame':0,'events':[%s&%s]}|", before, after);
    return textf("seq inf | sed -f %s", quoted_file("program.sed", program));
}

TEST(endless_input_is_refused_at_a_limit) {
    assert_fails(run_capped("yes | tr -d '\\n'", 512), 2, ":3: the line is longer than the limit");
    assert_fails(run_capped("printf '{\"comment\":'; printf '[%.0s' {1..100000}", 256), 2, "limit of 32");
    assert_fails(run_capped(endless("{'op':'light','type':'directional','id':", "}"), 256), 2,
                 ":19: there are more directional");
    assert_fails(run_capped(endless("{'op':'light','type':'point','id':", "}"), 256), 2,
                 ":16387: there are more lights");
    assert_fails(run_capped(endless("{'op':'mesh','shape':'plane','id':", "}"), 512), 2, ":262146: more meshes");
    assert_fails(run_capped(endless("{'op':'add','mesh':'box','id':", "}"), 2048), 2, ":4194307: more instances");
    const char *empty = quoted_file("empty.gltf", "{'asset':{'version':'2.0'}}");
    assert_fails(run_capped(endless(textf("{'op':'scene','file':'%s','id':", empty), "}"), 512), 2,
                 ":65539: there are more scenes");
    const char *start = quoted_file("start", "{'frame':0,'events':["),
               *event = quoted_file("event", "{'op':'camera'},");
    const char *crowd = textf("cat %s; yes $(cat %s) | head -n %d | tr -d '\\n'", start, event, MAX_LINE_EVENTS + 1);
    assert_fails(run_capped(crowd, 1024), 2, "give the frame several lines");
}

// Real meshes of that size would take gigabytes, so these only declare their triangles.
static bool adopt_triangles(SceneState *scene, uint32_t count, uint32_t *handle, Error *error) {
    Mesh *mesh = NEW(Mesh);
    mesh->triangle_count = count;
    bool adopted = state_mesh_adopt(scene, &(SceneMesh){.mesh = mesh}, handle, error);
    if (!adopted)
        mesh_free(mesh);
    return adopted;
}

TEST(only_living_meshes_count_against_the_triangle_limit) {
    SceneState scene = {0};
    Error error;
    uint32_t large, small, refused;
    assert_true(adopt_triangles(&scene, MAX_LIVING_TRIANGLES - 1, &large, &error));
    assert_true(adopt_triangles(&scene, 1, &small, &error));
    assert_false(adopt_triangles(&scene, 1, &refused, &error));
    assert_contains(error.message, "more triangles than the limit of 134217728");
    scene_mesh_free(state_mesh_withdraw(&scene, small));
    assert_true(adopt_triangles(&scene, 1, &small, &error));
    state_meshes_free(&scene);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bad_event_gets_its_line_and_cause),
        cmocka_unit_test(a_bad_file_gets_its_line_and_cause),
        cmocka_unit_test(every_cut_of_a_line_is_refused),
        cmocka_unit_test(the_frames_before_a_fault_play),
        cmocka_unit_test(degenerate_content_replays),
        cmocka_unit_test(endless_input_is_refused_at_a_limit),
        cmocka_unit_test(only_living_meshes_count_against_the_triangle_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
