// What a glTF hides, switches or names awkwardly, from `import` to the played scene.
#include "support/blockout.h"
#include "support/gltf_files.h"

#define HIDDEN "'KHR_node_visibility':{'visible':false}"
#define LIGHT(index) "'KHR_lights_punctual':{'light':" #index "}"
#define FLOOR "{'name':'floor','mesh':0}"
#define LIGHTS(list) ",'extensions':{'KHR_lights_punctual':{'lights':[" list "]}}"
// At one frame a second, sampler 0 is off, on, on, off, and sampler 1 the reverse.
#define ANIMATION(channels) \
    ",'animations':[{'samplers':[{'input':1,'output':2,'interpolation':'STEP'},{'input':1,'output':3," \
    "'interpolation':'STEP'}],'channels':[" channels "]}]"
#define CHANNEL(sampler, pointer) \
    "{'sampler':" #sampler ",'target':{'path':'pointer','extensions':{'KHR_animation_pointer':{'pointer':'" pointer \
    "'}}}}"
#define SHOWS(sampler, node) CHANNEL(sampler, "/nodes/" #node "/extensions/KHR_node_visibility/visible")

static const char *model(const char *nodes, const char *more) {
    GltfFile file = {0};
    ADD_VEC3S(&file, 0, 0, 0, 0, 0, 1, 1, 0, 0);
    ADD_SCALARS(&file, 0, 1, 3, 4);
    gltf_add(&file, "'componentType':5121,'type':'SCALAR','count':4", (uint8_t[]){0, 1, 0, 0}, 4);
    gltf_add(&file, "'componentType':5121,'type':'SCALAR','count':4", (uint8_t[]){1, 0, 1, 1}, 4);
    return gltf_write(&file, textf("'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'nodes':[%s],"
                                   "'cameras':[{'type':'perspective','perspective':{'yfov':1,'aspectRatio':1}}]%s",
                                   nodes, more));
}

TEST(a_hidden_camera_still_sees) {
    const Scene *scene = play_imported(model(FLOOR ",{'children':[2],'extensions':{" HIDDEN
                                                   "}},{'name':'eye','camera':0,'mesh':0,'translation':[0,4,6]}",
                                             ""),
                                       "");
    assert_contains(import_output(), "the file's 'eye'");
    assert_vec3(scene->cameras[0].position, 0, 4, 6);
    assert_near(scene->cameras[0].fov, 2 * atan(tan(0.5) * 16 / 9), 1e-12);
    assert_int_equal(arrlenu(scene->instances), 1);
}

TEST(an_animation_shows_and_hides_a_subtree) {
    const char *path = model(FLOOR ",{'children':[2,3],'extensions':{" HIDDEN "}},{'name':'pane','mesh':0},"
                                   "{'name':'lamp','extensions':{" LIGHT(0) "}}",
                             LIGHTS("{'type':'point'}") ANIMATION(SHOWS(0, 1)));
    const Scene *scene = play_imported(path, "--fps 1 --light-range 3");
    const Instance *pane = instance_named("scene/pane");
    assert_true(!pane->visible && arrlenu(scene->lights) == 0);
    play_next();
    assert_true(pane->visible && pane->changes == CHANGE_SHADOW && light_named("scene/lamp")->range == 3);
    play_next();
    assert_true(pane->visible && pane->changes == 0 && !scene->lights_changed);
    play_next();
    assert_true(!pane->visible && pane->changes == CHANGE_SHADOW && arrlenu(scene->lights) == 0);

    play_imported(path, "--fps 1 --instances pane:visible=false");
    play_next();
    assert_false(instance_named("scene/pane")->visible);
    play_imported(path, "--fps 1 --animation none --instances pane:visible=true");
    play_next();
    assert_false(instance_named("scene/pane")->visible);
    assert_non_null(light_named("sun"));

    scene = play(TRACE_HEADER FRAME(0, "{'op':'mesh','id':'m','file':'model.gltf'}"));
    assert_int_equal(scene->meshes[0].mesh->triangle_count, 1);
}

TEST(a_dark_light_is_no_light) {
    const char *path = model(FLOOR ",{'name':'dark','extensions':{" LIGHT(0) "}},{'extensions':{" LIGHT(1) "}}",
                             LIGHTS("{'type':'point','intensity':0},{'type':'directional','color':[0,0,0]}"));
    const Scene *scene = play_imported(path, "");
    assert_true(arrlenu(scene->lights) == 1 && light_named("sun"));
    assert_contains(import_output(), "2 lights left out");
    assert_near(number_at(vsmsim_json("info %s", path), "lights"), 0, 0);
    scene =
        play(TRACE_HEADER FRAME(0, "{'op':'scene','id':'s','file':'model.gltf'},{'op':'light','id':'s/dark','range':5}")
                 FRAME(1, "{'op':'remove','id':'s/dark'},{'op':'light','id':'s/dark','type':'spot'}")
                     FRAME(2, "{'op':'remove','id':'s'}"));
    assert_int_equal(arrlenu(scene->lights), 0);
    play_next();
    assert_int_equal(arrlenu(scene->lights), 1);
    play_next();
    assert_int_equal(arrlenu(scene->lights), 1);
}

static const char *suns(int count, const char *others) {
    for (int i = 0; i < count; i++)
        others = textf("%s,{'extensions':{" LIGHT(0) "}}", others);
    return others;
}

TEST(suns_can_take_turns_at_the_limit) {
    const char *nodes =
        suns(15, FLOOR ",{'name':'day','extensions':{" LIGHT(1) "}},{'name':'night','extensions':{" LIGHT(0) "}}");
    const Scene *scene = play_imported(
        model(nodes, LIGHTS("{'type':'directional'},{'type':'directional','intensity':0}")
                         ANIMATION(CHANNEL(0, "/extensions/KHR_lights_punctual/lights/1/intensity") "," SHOWS(1, 2))),
        "--fps 1");
    assert_true(arrlenu(scene->lights) == 16 && light_named("scene/night"));
    play_next();
    assert_true(arrlenu(scene->lights) == 16 && light_named("scene/day"));
}

TEST(a_node_may_have_the_name_of_anothers_member) {
    const char *path =
        model("{'name':'door/light','mesh':0,'translation':[0,1,0]},"
              "{'name':'door','mesh':0,'camera':0,'extensions':{" LIGHT(
                  0) ",'EXT_mesh_gpu_instancing':"
                     "{'attributes':{'TRANSLATION':0}}}},"
                     "{'name':'door/camera','mesh':0},{'name':'door/2','mesh':0},{'name':'door/3','mesh':0},"
                     "{'name':'floor','mesh':0,'extensions':{" HIDDEN "}}," FLOOR,
              LIGHTS("{'type':'point'}"));
    play_imported(path, "--instances door/light:nanite=false");
    assert_true(light_named("scene/door/light") && !instance_named("scene/door/light#0")->nanite);
    assert_true(instance_named("scene/door/camera#2") && instance_named("scene/door/2#3"));
    assert_true(instance_named("scene/door/2") && instance_named("scene/door/3") && instance_named("scene/floor"));
}

static void check_refused(const char *source, const char *options, const char *reason) {
    const char *kept = scratch_file("kept.jsonl", "earlier");
    assert_fails(vsmsim("import %s %s -o %s", source, options, kept), 2, reason);
    assert_string_equal(file_text(kept), "earlier");
}

TEST(import_refuses_what_a_replay_would) {
    const char *sun = LIGHTS("{'type':'directional'}");
    check_refused(model(suns(17, FLOOR), sun), "", "directional lights than the limit of 16");
    assert_string_equal(vsmsim("import $SCRATCH/model.gltf -o -").out, "");
    check_refused(model(suns(16, FLOOR), sun), "--sun 0,-1,0", "limit of 16");
    check_refused(model(suns(17, FLOOR), LIGHTS("{'type':'directional','intensity':0}") ANIMATION(
                                             CHANNEL(0, "/extensions/KHR_lights_punctual/lights/0/intensity"))),
                  "", "limit of 16");
    check_refused(model(FLOOR ",{'camera':0,'translation':[20,0,0]}", ""), "--scale 1e6", "km from the origin");
    check_refused(quoted_file("bad.jsonl", TRACE_HEADER FRAME(3, "{'op':'remove','id':'x'}")), "--pack", "unknown id");
}

TEST(materials_are_counted_once_by_how_they_are_read) {
    GltfFile file = {0};
    ADD_VEC3S(&file, 0, 0, 0, 0, 0, 1, 1, 0, 0);
    const char *primitives = "{'attributes':{'POSITION':0}}";
    for (int i = 0; i < 6; i++)
        primitives = textf("%s,{'attributes':{'POSITION':0},'material':%d}", primitives, i % 5);
    const char *path = gltf_write(
        &file, textf("'meshes':[{'primitives':[%s]}],'nodes':[{'mesh':0}],'materials':[{},{'alphaMode':'MASK'},"
                     "{'alphaMode':'BLEND'},{'alphaMode':'BLEND'},"
                     "{'alphaMode':'BLEND','extensions':{'KHR_materials_transmission':{'transmissionFactor':1}}},{}]",
                     primitives));
    const char *trace = quoted_file("twice.jsonl", TRACE_HEADER FRAME(0, "{'op':'mesh','id':1,'file':'model.gltf'},"
                                                                         "{'op':'scene','id':1,'file':'model.gltf'}"));
    const char *commands[] = {textf("info %s", path), textf("info %s", trace),
                              textf("import %s -o $SCRATCH/t.jsonl", path)};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        assert_contains(vsmsim("%s", commands[i]).out, "2 solid, 1 masked, 2 blended (as masks at 0.5), 1 translucent");
        assert_near(number_at(vsmsim_json("%s", commands[i]), "materials.blended"), 2, 0);
    }
}

TEST(extras_give_a_light_what_exporters_drop) {
    const char *path =
        model(FLOOR ",{'name':'panel','extras':{'type':'rect','size':[2,0.5],'range':6,'group':'panels'}},"
                    "{'name':'torch','mesh':0,'extensions':{" LIGHT(
                        0) "},'extras':{'cast_shadow':false,'range':4}},"
                           "{'name':'glow','extensions':{" LIGHT(
                               0) "},'extras':{'vsmsim':{'light':{'cast_shadow':0}},'size':'big'}},"
                                  "{'name':'spawn','extras':{'type':'point','size':'big'}}",
              LIGHTS("{'type':'point','range':9,'extras':{'lod_bias':1.5,'draw_distance':30}}"));
    const Scene *scene = play_imported(path, "--scale 2");
    assert_int_equal(arrlenu(scene->lights), 3);
    assert_contains(import_output(), "2 point and 1 rect");
    assert_contains(import_output(), "nodes[3]: size takes numbers");
    assert_lacks(import_output(), "nodes[4]");
    assert_lacks(import_output(), "instance field");
    const Light *panel = light_named("scene/panel"), *torch = light_named("scene/torch/light");
    assert_true(panel->type == LIGHT_RECT && panel->size[0] == 4 && panel->size[1] == 1 && panel->range == 12);
    assert_string_equal(panel->group, "panels");
    assert_true(torch->cast_shadow && torch->range == 8 && torch->lod_bias == 1.5 && torch->draw_distance == 60);
    assert_string_equal(torch->group, torch->id);
    assert_false(instance_named("scene/torch")->cast_shadow);
    assert_true(!light_named("scene/glow")->cast_shadow && light_named("scene/glow")->range == 18);
}

TEST(extras_give_an_instance_its_distances) {
    play_imported(
        model("{'name':'guard','mesh':0,'extras':{'auto_lods':1,'draw_distance':80,'cast_hidden_shadow':true}}", ""),
        "");
    const Instance *guard = instance_named("scene/guard");
    assert_true(guard->auto_lods && guard->draw_distance == 80 && guard->cast_hidden_shadow);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(extras_give_a_light_what_exporters_drop),
        cmocka_unit_test(extras_give_an_instance_its_distances),
        cmocka_unit_test(a_hidden_camera_still_sees),
        cmocka_unit_test(an_animation_shows_and_hides_a_subtree),
        cmocka_unit_test(a_dark_light_is_no_light),
        cmocka_unit_test(suns_can_take_turns_at_the_limit),
        cmocka_unit_test(a_node_may_have_the_name_of_anothers_member),
        cmocka_unit_test(import_refuses_what_a_replay_would),
        cmocka_unit_test(materials_are_counted_once_by_how_they_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
