#include "support/blockout.h"

#define GROUND "{'name':'ground'," SQUARE ",'scale':[40,1,40]}"
#define HOUSE "{'name':'house'," CUBE ",'translation':[0,4,0],'scale':[26,8,26]}"
#define CRATE "{'name':'crate'," CUBE ",'translation':[2,0.5,0]}"

static double imported_frames(void) {
    return number_at(vsmsim_json("info $SCRATCH/imported.jsonl"), "frames");
}

TEST(a_bare_model_gets_a_sun_and_an_orbit) {
    const Scene *scene = play_imported(blockout("a/bare.gltf", "0,1", GROUND "," HOUSE, NULL), "--scale 2");
    assert_contains(import_output(), "no light, so added a sun");
    assert_contains(import_output(), "the file has none, so one orbit");
    assert_contains(import_output(), "nanite=true");
    assert_true(arrlen(scene->lights) == 1 && light_named("sun")->direction.y < 0);
    assert_vec3(instance_named("scene/house")->transform.origin, 0, 8, 0);
    Camera first = scene->cameras[0];
    for (int frame = 0; frame < 300; frame++) {
        Vec3 to_center = vec3_sub((Vec3){0, 8, 0}, play_next()->cameras[0].position);
        assert_true(vec3_length(to_center) > 60);
        assert_near(vec3_dot(vec3_normalize(to_center), scene->cameras[0].forward), 1, 1e-6);
    }
    assert_near(scene->cameras[0].position.z, -first.position.z, 1e-6);
    assert_near(imported_frames(), 600, 0);
}

TEST(a_flyover_keeps_above_the_roofs) {
    const char *model = blockout("a/bare.gltf", "0,1", GROUND "," HOUSE, NULL);
    const Camera *camera = &play_imported(model, "--path flyover --duration 1")->cameras[0];
    Vec3 start = camera->position;
    for (int frame = 1; frame < 60; frame++, play_next())
        assert_true(camera->position.y > 8 && camera->forward.y < -0.5);
    assert_true(vec3_length(vec3_sub(camera->position, start)) > 40);
}

TEST(a_level_in_the_wrong_unit_gets_a_warning) {
    const char *model = blockout("a/bare.gltf", "0,1,2", GROUND "," HOUSE "," CRATE, NULL);
    play_imported(model, "");
    assert_lacks(import_output(), "wrong unit");
    play_imported(model, "--scale 100");
    assert_contains(import_output(), "for centimetres give --scale 1,");
    play_imported(model, "--scale 0.01");
    assert_contains(import_output(), "converted twice, give --scale 1\n");

    // A landscape is still several metres wide at a hundredth of its size.
    model = blockout("a/hills.gltf", "0,1",
                     "{'name':'west'," BALL ",'translation':[-200,0,0],'scale':[60,20,60]},"
                     "{'name':'east'," BALL ",'translation':[200,0,0],'scale':[60,20,60]}",
                     NULL);
    play_imported(model, "");
    assert_lacks(import_output(), "wrong unit");
    play_imported(model, "--scale 0.01");
    assert_contains(import_output(), "converted twice");
}

TEST(the_files_own_camera_lights_and_animation_are_used) {
    const char *model = blockout("a/staged.gltf", "0,1,2,3",
                                 CRATE ",{'name':'still'," LENS ",'translation':[0,0,7]},{'name':'dolly'," LENS "},"
                                       "{'name':'lamp'," CUBE "," BULB "}",
                                 SLIDE("track", 2) "," SLIDE("push", 0));
    const Scene *scene = play_imported(model, "--fps 2");
    assert_true(arrlen(scene->lights) == 1 && light_named("scene/lamp/light")->range == 10);
    assert_vec3(play_next()->cameras[0].position, 1, 0, 0);
    assert_vec3(instance_named("scene/crate")->transform.origin, 1, 0, 0);
    assert_near(imported_frames(), 4, 0);

    scene = play_imported(model, "--camera still --animation track --light-range 25 --sun 0,-1,0 --frames 3");
    assert_true(arrlen(scene->lights) == 2 && light_named("scene/lamp/light")->range == 25);
    assert_vec3(play_next()->cameras[0].position, 0, 0, 7);
    assert_vec3(instance_named("scene/crate")->transform.origin, 2, 0.5, 0);
    assert_near(imported_frames(), 3, 0);

    play_imported(model, "--camera 1 --animation none");
    assert_vec3(play_next()->cameras[0].position, 0, 0, 0);
    assert_fails(vsmsim("import %s --camera crane -o -", model), 2, "no camera 'crane'; it has 'still', 'dolly'");
    assert_fails(vsmsim("import %s --animation 2 -o -", model), 2, "it has 'track', 'push'");
    assert_fails(vsmsim("import %s --camera 0 --path walk -o -", model), 2, "only one of");
}

TEST(a_camera_without_a_size_is_left_out) {
    const char *model = blockout("a/sizeless.gltf", "0,1", CRATE ",{" LENS "}", NULL);
    shell_ok("sed -i 's/[xy]mag/other_&/g' %s", model);
    assert_false(play_imported(model, "")->cameras[0].ortho_width > 0);
    assert_contains(import_output(), "is left out");
    assert_contains(import_output(), "one orbit");
}

static bool is_taken_for_sky(const char *shell_node, const char *options) {
    const char *nodes = textf(GROUND "," CRATE ",%s", shell_node);
    const Scene *scene = play_imported(blockout("a/shell.gltf", "0,1,2", nodes, NULL), options);
    const Instance *shell = &scene->instances[2];
    assert_true(instance_named("scene/crate")->cast_shadow && instance_named("scene/ground")->cast_shadow);
    if (!shell->cast_shadow)
        assert_true(shell->surface == SURFACE_UNLIT && vec3_length(scene->cameras[0].position) < 50);
    return !shell->cast_shadow;
}

TEST(a_sky_casts_no_shadow_but_a_room_does) {
    assert_true(is_taken_for_sky("{" BALL ",'scale':[-900,900,900]}", ""));
    assert_contains(import_output(), "encloses the scene");
    assert_true(is_taken_for_sky("{" BALL ",'scale':[30,20,30]}", ""));
    assert_true(is_taken_for_sky("{" CUBE ",'scale':[500,500,500]}", ""));
    assert_true(is_taken_for_sky("{'name':'SM_Sky'," CUBE ",'translation':[0,49,0],'scale':[99,99,99]}", ""));
    assert_false(is_taken_for_sky("{'name':'room'," CUBE ",'translation':[0,5,0],'scale':[45,10,45]}", ""));
    assert_false(is_taken_for_sky("{'name':'skyscraper'," CUBE ",'translation':[-9,50,0],'scale':[9,100,9]}", ""));
    assert_false(is_taken_for_sky("{" BALL ",'scale':[900,900,900]}", "--instances ball:cast_shadow=true"));
}

TEST(a_sky_is_found_though_a_mountain_stands_outside_it) {
    const char *nodes = GROUND "," CRATE "," HOUSE ",{" BALL ",'scale':[900,900,900]},"
                               "{" CUBE ",'translation':[700,50,0],'scale':[100,100,100]}";
    const Scene *scene = play_imported(blockout("a/far.gltf", "0,1,2,3,4", nodes, NULL), "");
    for (int i = 0; i < 5; i++)
        assert_int_equal(scene->instances[i].cast_shadow, i != 3);
}

TEST(a_sky_that_the_camera_leaves_is_hidden) {
    const char *nodes = GROUND "," HOUSE ",{'name':'sky'," BALL ",'scale':[56,56,56]}";
    const char *model = blockout("a/tight.gltf", "0,1,2", nodes, NULL);
    assert_true(vec3_length(play_imported(model, "")->cameras[0].position) > 28);
    assert_false(instance_named("scene/sky")->visible);
    assert_true(vec3_length(play_imported(model, "--path walk")->cameras[0].position) < 28);
    assert_true(instance_named("scene/sky")->visible);
}

static const char *forest(void) {
    return blockout("a/forest.gltf", "0,1,2,3,5",
                    "{'name':'Tree.001'," CUBE "},{'name':'tree [old]'," CUBE "},"
                    "{'name':'rig:Rock'," BALL ",'extras':{'nanite':0,'surface':'granite','wpo':{'bounds':2}}},"
                    "{'name':'Hedge','children':[4],'extras':{'vsmsim':{'group':'green','wpo.amplitude':0.5}}},"
                    "{'name':'leaves'," SQUARE ",'extras':{'group':'leaf'}},{'name':'plain'," SQUARE "}",
                    NULL);
}

TEST(fields_come_from_extras_and_patterns) {
    play_imported(forest(), "--instances 'Tree*:wpo.amplitude=0.3, nanite=false' --instances 'tree [old]:nanite=true' "
                            "--instances rig:Rock:invalidation=Static --instances hedge:wpo.frequency=2 "
                            "--instances Plane:visible=false");
    const Instance *tree = instance_named("scene/Tree.001");
    assert_true(tree->wind.amplitude == 0.3 && !tree->nanite);
    tree = instance_named("scene/tree [old]");
    assert_true(tree->wind.amplitude == 0.3 && tree->nanite);
    const Instance *rock = instance_named("scene/rig:Rock");
    assert_true(!rock->nanite && rock->surface == SURFACE_OPAQUE && rock->invalidation == INVALIDATION_STATIC);
    const Instance *leaves = instance_named("scene/leaves");
    assert_true(leaves->wind.amplitude == 0.5 && leaves->wind.frequency == 2);
    assert_string_equal(leaves->group, "leaf");
    assert_true(instance_named("scene/plain")->wind.amplitude == 0 && instance_named("scene/plain")->visible);
    assert_contains(import_output(), "the extras of 'rig:Rock': unknown surface \"granite\"");
    assert_contains(import_output(), "'Plane' matches nothing in ");
    assert_contains(import_output(), "did you mean plain?");
}

TEST(fields_come_from_a_table) {
    scratch_file("fields.csv",
                 "Name (pattern);Cast shadow;wpo.amplitude;Notes\r\ncube;FALSE;0,25;all\r\nTree.001;;1;one\r\n");
    play_imported(forest(), "--instances fields.csv");
    assert_true(instance_named("scene/Tree.001")->wind.amplitude == 1 &&
                !instance_named("scene/Tree.001")->cast_shadow);
    assert_true(instance_named("scene/tree [old]")->wind.amplitude == 0.25);
    assert_contains(import_output(), "ignoring a column");
}

TEST(faulty_fields_are_refused) {
    const char *import = textf("import %s -o - --instances", forest());
    assert_fails(vsmsim("%s '*:nanit=false'", import), 2, "did you mean nanite?");
    assert_fails(vsmsim("%s '*:wpo.amplitude=-1'", import), 2, "wpo.amplitude: -1 is outside the limits of 0 to 1000");
    assert_fails(vsmsim("%s nanite=false", import), 2, "PATTERN:FIELD=VALUE");
    assert_fails(vsmsim("%s 'Tree*'", import), 2, "neither a file nor PATTERN:FIELD=VALUE");
    assert_fails(vsmsim("%s %s", import, scratch_file("bad.csv", "name,nanite\ncube,maybe\n")), 2, "bad.csv:2: nanite");
}

TEST(a_pack_plays_after_its_sources_are_gone) {
    const char *first = blockout("source/one/maps/level.gltf", "0", CRATE, NULL);
    blockout("source/two/maps/level.gltf", "0", HOUSE, NULL);
    quoted_file("source/both.jsonl", TRACE_HEADER FRAME(0, "{'op':'scene','file':'one\\\\maps\\\\level.gltf','id':'a'},"
                                                           "{'op':'scene','id':'b','file':'two/maps/level.gltf'},"
                                                           "{'op':'mesh','id':'file','file':'one/maps/level.gltf'}"));
    shell_ok("vsmsim import %s --pack -o $SCRATCH/pack/model.jsonl.zst", first);
    const cJSON *result = vsmsim_json("import $SCRATCH/source/both.jsonl --pack -o $SCRATCH/pack/");
    assert_int_equal(cJSON_GetArraySize(json_at(result, "packed")), 4);
    shell_ok("cd $SCRATCH && rm -r source && mv pack moved");
    play_with((PlaybackOptions){scratch_path("moved/model.jsonl.zst"), .without_clusters = true});
    assert_vec3(instance_named("scene/crate")->transform.origin, 2, 0.5, 0);
    play_with((PlaybackOptions){scratch_path("moved/both.jsonl"), .without_clusters = true});
    assert_vec3(instance_named("a/crate")->transform.origin, 2, 0.5, 0);
    assert_vec3(instance_named("b/house")->transform.origin, 0, 4, 0);
}

TEST(the_trace_finds_its_model_from_anywhere_and_never_replaces_it) {
    const char *model = blockout("a/crate.gltf", "0", CRATE, NULL);
    shell_ok("cd $SCRATCH && mkdir -p x/y && ln -s x/y link && vsmsim import a/crate.gltf -o link/t.jsonl");
    shell_ok("cd / && vsmsim info $SCRATCH/link/t.jsonl && vsmsim info $SCRATCH/x/y/t.jsonl");
    shell_ok("cd $SCRATCH && vsmsim import a/crate.gltf -o - | (cd / && vsmsim info -)");
    assert_fails(vsmsim("import %s -o %s", model, model), 2, "is an input");
    assert_fails(vsmsim("import %s -o $SCRATCH/shapes.bin", model), 2, "is an input");
}

TEST(other_formats_are_named_with_the_way_to_convert_them) {
    const char *pointer = "version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 1\n";
    assert_fails(vsmsim("import %s -o -", scratch_file("pointer.glb", pointer)), 2, "git lfs pull");
    assert_fails(vsmsim("import %s -o -", scratch_file("level.fbx", "Kaydara FBX Binary  ")), 2, "FBX");
    assert_fails(vsmsim("import %s -o -", scratch_file("level.obj", "v 0 0 0\n")), 2, "OBJ");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_bare_model_gets_a_sun_and_an_orbit),
        cmocka_unit_test(a_flyover_keeps_above_the_roofs),
        cmocka_unit_test(a_level_in_the_wrong_unit_gets_a_warning),
        cmocka_unit_test(the_files_own_camera_lights_and_animation_are_used),
        cmocka_unit_test(a_camera_without_a_size_is_left_out),
        cmocka_unit_test(a_sky_casts_no_shadow_but_a_room_does),
        cmocka_unit_test(a_sky_is_found_though_a_mountain_stands_outside_it),
        cmocka_unit_test(a_sky_that_the_camera_leaves_is_hidden),
        cmocka_unit_test(fields_come_from_extras_and_patterns),
        cmocka_unit_test(fields_come_from_a_table),
        cmocka_unit_test(faulty_fields_are_refused),
        cmocka_unit_test(a_pack_plays_after_its_sources_are_gone),
        cmocka_unit_test(the_trace_finds_its_model_from_anywhere_and_never_replaces_it),
        cmocka_unit_test(other_formats_are_named_with_the_way_to_convert_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
