// A replay with what-ifs must be that of the trace written that way.
#include "import/what_ifs.h"
#include "support/blockout.h"

#define RUN "cd $SCRATCH && vsmsim run --resolution 96x54 --hash-depth -o - "
#define YARD \
    BOX_MESH ",{'op':'add','id':'floor','mesh':'box','scale':[30,0.1,30]}," \
             "{'op':'add','id':'crate','mesh':'box','position':[0,1,0],'group':'props'"
#define SUN "{'op':'light','id':'sol','type':'directional',"
#define TORCH "{'op':'light','id':'Torch1','type':'point','position':[1,2,1]"
#define EYE "{'op':'camera','position':[0,3,6],'look_at':[0,0,0]}"

static WhatIfs *in_use;

static int free_what_ifs(void **state) {
    (void)state;
    what_ifs_free(in_use);
    return 0;
}

static WhatIfs *new_what_ifs(FieldTarget target, const char *const *rules) {
    what_ifs_free(in_use);
    in_use = what_ifs_create();
    Error error = {0};
    for (; *rules; rules++)
        if (!field_rules_read(&in_use->rules[target], *rules, &error))
            fail_msg("%s", error.message);
    return in_use;
}

#define RULES(target, ...) new_what_ifs(target, (const char *[]){__VA_ARGS__, NULL})

static const Scene *play_what_if(WhatIfs *what_ifs, const char *trace) {
    return play_with(
        (PlaybackOptions){quoted_file("what-if.jsonl", trace), .without_clusters = true, .what_ifs = what_ifs});
}

static const char *frames_of(const char *arguments) {
    return shell_ok(RUN "%s | grep '\"type\":\"frame\"'", arguments);
}

static void write_yard(void) {
    quoted_file("yard.jsonl",
                TRACE_HEADER FRAME(0, YARD "}," SUN "'direction':[1,-2,1]}," TORCH "}," EYE) FRAME(
                    1, "{'op':'update','id':'crate','nanite':true},{'op':'light','id':'sol','rotation':[-0.6,0,0,0.8]},"
                       "{'op':'light','id':'Torch1','range':12},{'op':'camera','position':[0,3,5],'cut':true}")
                    FRAME(2, "{'op':'add','id':'late','mesh':'box','position':[2,1,0],'group':'props'}"));
}

TEST(the_stats_are_those_of_the_edited_trace) {
    write_yard();
    quoted_file("edited.jsonl",
                TRACE_HEADER FRAME(0, YARD ",'nanite':false}," SUN "'direction':[-2,-1,0]}," TORCH ",'range':4},"
                                           "{'op':'camera','position':[0,2,8],'fov':70}")
                    FRAME(1, "{'op':'camera','position':[1,2,8]}")
                        FRAME(2, "{'op':'add','id':'late','mesh':'box','position':[2,1,0],'nanite':false},"
                                 "{'op':'camera','position':[2,2,8]},{'op':'mark','label':'end'}"));
    scratch_file("path.csv", "frame,x,y,z,yaw,mark\n0,0,2,8,0,\n2,2,2,8,0,end\n");
    const char *options =
        "--instances props:nanite=false --lights 'torch*:range=4' --sun -2,-1,0 --camera-path path.csv --fov 70";
    const char *edited = frames_of("edited.jsonl");
    assert_string_equal(frames_of(textf("yard.jsonl %s", options)), edited);
    assert_string_equal(frames_of(textf("- %s < yard.jsonl", options)), edited);
    assert_string_not_equal(frames_of("yard.jsonl"), edited);
    const cJSON *header = parsed_json(shell_ok(RUN "yard.jsonl --fov 70 --lights 'T*:range=4' | sed -n 1p"));
    assert_string_equal(text_at(header, "what_ifs"), "--fov '70' --lights 'T*:range=4'");
}

TEST(a_field_that_the_trace_changes_in_vain_is_no_change) {
    const Scene *scene =
        play_what_if(RULES(TARGET_INSTANCES, "cr?te:cast_shadow=off,wpo.disable_distance=20"),
                     TRACE_HEADER FRAME(0, YARD ",'wpo':{'amplitude':0.5,'disable_distance':40}}")
                         FRAME(1, "{'op':'update','id':'crate','cast_shadow':true}")
                             FRAME(2, "{'op':'update','id':'crate','wpo':{'amplitude':2}}")
                                 FRAME(3, "{'op':'remove','id':'crate'},{'op':'add','id':'heir','mesh':'box'}"));
    const Instance *crate = instance_named("crate");
    assert_true(!crate->cast_shadow && crate->wind.amplitude == 0.5 && crate->wind.disable_distance == 20);
    play_next();
    assert_int_equal(arrlen(scene->changed), 0);
    play_next();
    assert_true(crate->wind.amplitude == 2 && crate->wind.bounds == 2 && crate->wind.disable_distance == 20);
    play_next();
    assert_true(instance_named("heir")->cast_shadow);
}

TEST(patterns_match_ids_groups_and_the_names_in_a_scene) {
    blockout("a/town.gltf", "0,1,2",
             "{'name':'door'," CUBE "},{'name':'door'," CUBE "},{'name':'moon'," BALL "," BULB "}", NULL);
    const char *trace = TRACE_HEADER FRAME(0, YARD "},{'op':'scene','id':'town','file':'a/town.gltf'},"
                                                   "{'op':'add','id':'my/door','mesh':'box','group':'mine'}")
        FRAME(1, "{'op':'update','id':'floor','group':'PROPS'}");
    play_what_if(RULES(TARGET_INSTANCES, "door:nanite=false", "town:resident_lod=2", "ball:resident_lod=3",
                       "props:deforming=true", "box:visible=false"),
                 trace);
    assert_true(!instance_named("town/door")->nanite && !instance_named("town/door#1")->nanite);
    assert_true(instance_named("town/moon")->nanite && instance_named("my/door")->nanite);
    assert_true(instance_named("town/door")->resident_lod == 2 && instance_named("town/moon")->resident_lod == 3);
    assert_true(instance_named("crate")->deforming && instance_named("crate")->visible);
    assert_true(!instance_named("floor")->deforming && !instance_named("floor")->visible);
    play_next();
    assert_true(instance_named("floor")->deforming);

    play_what_if(RULES(TARGET_INSTANCES, "x=1,rig:Hips:group=a:b"),
                 TRACE_HEADER FRAME(0, YARD "},{'op':'add','id':'x=1,rig:Hips','mesh':'box'}"));
    assert_string_equal(instance_named("x=1,rig:Hips")->group, "a:b");

    play_what_if(RULES(TARGET_LIGHTS, "moon:type=Spot,direction=0,-2,0,cone=30,size=[2, 3]"), trace);
    const Light *light = light_named("town/moon/light");
    assert_true(light->type == LIGHT_SPOT && light->size[1] == 3);
    assert_vec3(light->direction, 0, -1, 0);
    assert_near(light->cone, PI / 6, 1e-12);
}

TEST(lights_match_by_group) {
    play_what_if(RULES(TARGET_LIGHTS, "fire:cast_shadow=false,lod_bias=-1,draw_distance=none"),
                 TRACE_HEADER FRAME(0, TORCH ",'group':'fire','draw_distance':5}," SUN "'group':'sky'}"));
    const Light *torch = light_named("Torch1");
    assert_true(!torch->cast_shadow && torch->lod_bias == -1 && isinf(torch->draw_distance));
    assert_true(light_named("sol")->cast_shadow);
}

TEST(the_sun_is_the_first_directional_light_or_is_added) {
    WhatIfs *what_ifs = RULES(TARGET_LIGHTS, NULL);
    what_ifs->has_sun = true;
    what_ifs->sun = (Vec3){0, -5, 0};
    const Scene *scene = play_what_if(
        what_ifs, TRACE_HEADER FRAME(0, TORCH "}," SUN "'direction':[1,0,0]},"
                                              "{'op':'light','id':'moon','type':'directional','direction':[1,0,0]}"));
    assert_int_equal(arrlen(scene->lights), 3);
    assert_vec3(light_named("sol")->direction, 0, -1, 0);
    assert_vec3(light_named("moon")->direction, 1, 0, 0);
    play_what_if(what_ifs, TRACE_HEADER FRAME(0, TORCH "}"));
    assert_vec3(light_named("added sun")->direction, 0, -1, 0);
}

TEST(a_path_follows_the_traces_clock_in_any_space) {
    const char *const spaces[] = {"gltf", "unreal", "unity"};
    for (size_t i = 0; i < COUNT_OF(spaces); i++) {
        WhatIfs *what_ifs = RULES(TARGET_LIGHTS, NULL);
        PathFileOptions file = {scratch_file("turn.csv", "time,x,y,z,yaw\n0,0,0,0,90\n2,8,0,0,90\n"), PATH_GLTF,
                                .fps = 60};
        assert_true(camera_path_read(&what_ifs->path, &file, &(Error){0}));
        const Camera *camera =
            play_what_if(what_ifs, textf("{'format':'vsmsim-trace','version':1,'space':'%s'}\n"
                                         "{'frame':7,'time':100}\n{'frame':8,'time':100.51}\n{'frame':9,'time':104}\n",
                                         spaces[i]))
                ->cameras;
        assert_true(camera->active);
        assert_vec3(camera->forward, -1, 0, 0);
        assert_vec3(camera->up, 0, 1, 0);
        assert_vec3(play_next()->cameras[0].position, 2.04, 0, 0);
        assert_vec3(play_next()->cameras[0].position, 8, 0, 0);
    }
}

TEST(a_model_takes_light_fields_and_groups) {
    const char *model = blockout("a/lit.gltf", "0,2",
                                 "{'name':'Hall','children':[1]},{'name':'Torch'," BULB ",'extras':{'group':'fire'}},"
                                 "{'name':'crate'," CUBE ",'extras':{'group':'props'}}",
                                 NULL);
    play_imported(model, "--lights hall:range=3 --sun 0,-1,0 --lights sun:source_angle=2 --instances props:nanite=0 "
                         "--lights crate:range=1 --lights fire:lod_bias=2");
    assert_true(light_named("scene/Torch")->range == 3 && !instance_named("scene/crate")->nanite);
    assert_true(light_named("scene/Torch")->lod_bias == 2);
    assert_near(light_named("sun")->source_angle, PI / 90, 1e-12);
    assert_contains(import_output(), "--lights: 'crate' matches nothing");
}

static void assert_assignable(const cJSON *properties, FieldTarget target, const char *prefix, const char *others) {
    assert_non_null(properties->child);
    for (const cJSON *field = properties->child; field; field = field->next) {
        bool expected = !strstr(others, textf(" %s ", field->string));
        if (named_field_find(target, textf("%s%s", prefix, field->string), &(NamedField){0}, NULL) != expected)
            fail_msg("%s", field->string);
    }
}

TEST(every_field_of_the_schema_can_be_assigned) {
    const cJSON *schema = parsed_json(file_text("schemas/trace.schema.json"));
    assert_assignable(json_at(schema, "$defs.instance.properties"), TARGET_INSTANCES, "", " wpo ");
    assert_assignable(json_at(schema, "$defs.instance.properties.wpo.properties"), TARGET_INSTANCES, "wpo.",
                      " comment ");
    assert_assignable(json_at(schema, "$defs.light.properties"), TARGET_LIGHTS, "", " op id comment ");
}

TEST(a_pattern_that_matches_nothing_is_named_once) {
    write_yard();
    Outcome outcome =
        shell(RUN "yard.jsonl --instances late:nanite=0 --instances porps:nanite=0 --lights 'crate:range=1' "
                  "--set sim.Policy=optimal");
    assert_string_equal(
        outcome.err[0] ? strstr(outcome.err, "--instances") : "",
        "--instances: 'porps' matches nothing in the replayed frames of yard.jsonl; did you mean props?\n"
        "vsmsim: warning: --lights: 'crate' matches nothing in the replayed frames of yard.jsonl; `vsmsim info` lists "
        "the names\n");
    assert_fails(shell(RUN "yard.jsonl --lights '*:nanite=0'"), 2, "unknown light field \"nanite\"");
    assert_fails(shell(RUN "yard.jsonl --lights '*:direction=0,0,0'"), 2, "direction: a zero vector");
    assert_fails(shell(RUN "yard.jsonl --instances 'crate:animation=walk'"), 2, "has no clip \"walk\"");
}

static bool sweep_is_reused(const char *table) {
    scratch_file("lights.csv", table);
    return strstr(shell_ok("cd $SCRATCH; vsmsim sweep yard.jsonl --resolution 32x18 --vary MaxPhysicalPages=128 "
                           "--counters pages.requested --lights lights.csv -o sweep 2>&1"),
                  "1 reused");
}

TEST(a_sweep_resumes_only_under_the_same_what_ifs) {
    write_yard();
    assert_false(sweep_is_reused("name,range\nTorch1,3\n"));
    assert_true(sweep_is_reused("name,range\nTorch1,3\n"));
    assert_false(sweep_is_reused("name,range\nTorch1,4\n"));
}

TEST(names_that_come_again_are_kept_whole) {
    FieldRules rules = {.target = TARGET_INSTANCES};
    assert_true(field_rules_add(&rules, "other", "cast_shadow=false", &(Error){0}));
    uint32_t *matched = NULL;
    for (int i = 0; i < 4000; i++) {
        const char *name = textf("%d", i % 2 ? i / 4 : i / 2);
        field_rules_match(&rules, name, strlen(name), &matched);
    }
    for (int i = 0; i < 2000; i++)
        assert_string_equal(rules.names[i].key, textf("%d", i));
    field_rules_free(&rules);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_stats_are_those_of_the_edited_trace),
        cmocka_unit_test(a_field_that_the_trace_changes_in_vain_is_no_change),
        cmocka_unit_test(patterns_match_ids_groups_and_the_names_in_a_scene),
        cmocka_unit_test(lights_match_by_group),
        cmocka_unit_test(the_sun_is_the_first_directional_light_or_is_added),
        cmocka_unit_test(a_path_follows_the_traces_clock_in_any_space),
        cmocka_unit_test(a_model_takes_light_fields_and_groups),
        cmocka_unit_test(every_field_of_the_schema_can_be_assigned),
        cmocka_unit_test(a_pattern_that_matches_nothing_is_named_once),
        cmocka_unit_test(names_that_come_again_are_kept_whole),
        cmocka_unit_test(a_sweep_resumes_only_under_the_same_what_ifs),
    };
    return cmocka_run_group_tests(tests, NULL, free_what_ifs);
}
