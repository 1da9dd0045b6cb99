#include "support/played.h"

#include <stdio.h>

// A triangle on three nodes. "slide" carries the cart, its lamp and its camera 4 m along X in a second, and then
// holds them for another. "lift" does the same with the gate, and "bend" morphs the flag.
static int copy_level(void **state) {
    (void)state;
    scratch_file("höhe/level.gltf", file_text("tests/trace/level.gltf"));
    return 0;
}

#define HEADER "{'format':'vsmsim-trace','version':1,'fps':2}\n"
#define LEVEL(fields) "{'op':'scene','id':'s','file':'höhe/level.gltf'" fields "}"
#define UPDATE(id, fields) "{'op':'update','id':'" id "'," fields "}"

TEST(nodes_become_instances_lights_and_a_camera) {
    const Scene *scene = play(HEADER FRAME(0, LEVEL(",'position':[100,0,0],'scale':2,'nanite':false")));
    assert_int_equal(arrlenu(scene->instances), 4);
    assert_int_equal(instance_named("s/cart")->mesh, instance_named("s/wall")->mesh);
    assert_vec3(instance_named("s/wall")->transform.origin, 100, 0, -18);
    assert_false(instance_named("s/wall")->nanite);
    assert_string_equal(instance_named("s/wall")->group, "s/tri");
    const Light *lamp = light_named("s/lamp");
    assert_true(lamp->type == LIGHT_SPOT && lamp->range == 14 && lamp->cone == 0.5 && !lamp->moved);
    assert_vec3(lamp->position, 100, 6, 0);
    assert_true(scene->cameras[0].active && scene->cameras[0].near == 0.5);
    assert_vec3(scene->cameras[0].position, 100, 0, 10);
    assert_near(scene->cameras[0].fov, 2 * atan(2 * tan(0.5)), 1e-12);
}

TEST(every_animation_plays_from_the_frame_of_the_event) {
    const Scene *scene = play(HEADER FRAME(7, LEVEL("")) "{'frame':20}");
    assert_int_equal(instance_named("s/flag")->clip, 2);
    assert_true(instance_named("s/flag")->clip_start == 3.5);
    play_next();
    assert_vec3(instance_named("s/cart")->transform.origin, 2, 0, 0);
    assert_vec3(instance_named("s/gate")->transform.origin, 2, 0, 0);
    assert_int_equal(instance_named("s/cart")->changes, CHANGE_TRANSFORM);
    assert_int_equal(arrlenu(scene->changed), 2);
    assert_true(light_named("s/lamp")->moved);
    assert_vec3(scene->cameras[0].position, 2, 0, 5);
    play_next();
    play_next();
    assert_int_equal(arrlenu(scene->changed), 0);
    play_next();
    assert_vec3(instance_named("s/cart")->transform.origin, 0, 0, 0);
}

TEST(one_animation_can_be_chosen_and_stopped) {
    play(HEADER FRAME(0, LEVEL(",'animation':'lift'")) FRAME(2, UPDATE("s", "'animation':null"))
             FRAME(3, UPDATE("s", "'animation':2")));
    play_next();
    assert_vec3(instance_named("s/cart")->transform.origin, 0, 0, 0);
    assert_int_equal(instance_named("s/flag")->clip, NO_CLIP);
    play_next();
    assert_vec3(instance_named("s/gate")->transform.origin, 2, 0, 0);
    play_next();
    assert_int_equal(instance_named("s/flag")->changes, CHANGE_DEFORMATION);
    assert_contains(fault_of(quoted_file("bad", HEADER FRAME(0, LEVEL(",'animation':'lifts'")))), "did you mean lift?");
}

TEST(the_trace_can_take_the_camera_and_give_it_back) {
    const Scene *scene = play(HEADER FRAME(0, LEVEL("") ",{'op':'camera','position':[0,50,0]}")
                                  FRAME(2, "{'op':'camera','id':'s/eye'}"));
    assert_vec3(play_next()->cameras[0].position, 0, 50, 0);
    play_next();
    assert_vec3(scene->cameras[0].position, 4, 0, 5);
}

TEST(a_scene_moves_and_leaves_as_a_whole) {
    const Scene *scene = play(HEADER FRAME(0, LEVEL("") "," BOX_MESH)
                                  FRAME(1, "{'op':'remove','id':'s/cart'},{'op':'add','id':'s/"
                                           "cart','mesh':'box'},{'op':'move','ids':['s'],'positions':[0,1,0]}")
                                      FRAME(2, "{'op':'remove','id':'s'}") FRAME(3, LEVEL("")));
    play_next();
    assert_vec3(instance_named("s/wall")->transform.origin, 0, 1, -9);
    assert_vec3(instance_named("s/cart")->transform.origin, 0, 0, 0);
    assert_vec3(light_named("s/lamp")->position, 2, 4, 0);
    play_next();
    assert_int_equal(arrlenu(scene->changed), 3);
    assert_true(instance_named("s/cart")->alive && arrlenu(scene->lights) == 0 && !scene->meshes[0].mesh);
    Error error;
    assert_int_equal(playback_next(playing(), &error), PLAYBACK_FAILED);
    assert_contains(error.message, ":5: the id \"s/cart\" is already in use");
}

#define PLACE(id) "{'op':'scene','id':'" id "','file':'prop.gltf'}"
#define REMOVE(id) "{'op':'remove','id':'" id "'}"

TEST(placements_share_one_reading_of_their_file) {
    const char *prop = scratch_file("prop.gltf", file_text("tests/trace/level.gltf"));
    const char *trace = HEADER FRAME(0, PLACE("a") "," PLACE("b")) FRAME(1, REMOVE("a") "," PLACE("c"))
        FRAME(2, REMOVE("b") "," REMOVE("c")) FRAME(3, PLACE("d"));
    const Scene *scene = play_with((PlaybackOptions){.path = quoted_file("props.jsonl", trace)});
    SceneMesh wall = scene->meshes[instance_named("a/wall")->mesh];
    assert_int_equal(instance_named("b/wall")->mesh, instance_named("a/wall")->mesh);
    assert_string_equal(instance_named("b/wall")->group, "b/tri");
    assert_int_equal(remove(prop), 0);
    play_next();
    assert_false(scene->meshes_changed);
    assert_int_equal(scene->meshes[instance_named("c/wall")->mesh].serial, wall.serial);
    assert_vec3(instance_named("b/cart")->transform.origin, 2, 0, 0);
    assert_vec3(instance_named("c/cart")->transform.origin, 0, 0, 0);
    play_next();
    for (size_t i = 0; i < arrlenu(scene->meshes); i++)
        assert_null(scene->meshes[i].mesh);
    play_next();
    assert_ptr_equal(scene->meshes[instance_named("d/wall")->mesh].clusters, wall.clusters);
}

TEST(only_the_latest_unused_files_are_kept) {
    const char *trace = HEADER;
    for (int i = 0; i < 40; i++) {
        scratch_file(textf("%d.gltf", i), file_text("tests/trace/level.gltf"));
        trace = textf("%s{'frame':0,'events':[{'op':'scene','id':'s','file':'%d.gltf'}," REMOVE("s") "]}\n", trace, i);
    }
    play(textf("%s" FRAME(1, "{'op':'scene','id':1,'file':'39.gltf'}")
                   FRAME(2, "{'op':'scene','id':2,'file':'0.gltf'}"),
               trace));
    shell_ok("rm $SCRATCH/0.gltf $SCRATCH/39.gltf");
    play_next();
    Error error;
    assert_int_equal(playback_next(playing(), &error), PLAYBACK_FAILED);
    assert_contains(error.message, "0.gltf: No such file");
}

// The file's camera is twice as wide as high.
TEST(a_view_holds_all_that_the_files_camera_sees) {
    const Scene *scene =
        play(HEADER FRAME(0, LEVEL("") ",{'op':'camera','id':'s/eye','viewport':[0,0,1800,600]}")
                 FRAME(1, "{'op':'camera','viewport':[0,0,600,600]}") FRAME(2, "{'op':'camera','fov':30}")
                     FRAME(3, "{'op':'camera','viewport':[0,0,1800,600]}"));
    assert_near(scene->cameras[0].fov, 2 * atan(3 * tan(0.5)), 1e-12);
    assert_near(play_next()->cameras[0].fov, 2 * atan(2 * tan(0.5)), 1e-12);
    play_next();
    assert_near(play_next()->cameras[0].fov, PI / 6, 1e-12);
}

TEST(a_file_keeps_its_units_and_axes_in_another_space) {
    play("{'format':'vsmsim-trace','version':1,'space':'unreal'}\n" FRAME(
        0, "{'op':'scene','id':'s','file':'höhe\\\\level.gltf','position':[0,0,100]}"));
    assert_vec3(affine_point(&instance_named("s/wall")->transform, (Vec3){1, 1, 0}), 1, 2, -9);
}

TEST(a_mesh_clip_is_named_or_numbered_and_restarts_only_when_it_changes) {
    play(HEADER FRAME(
        2, "{'op':'mesh','id':'m','file':'höhe/level.gltf'},{'op':'add','id':'a','mesh':'m','animation':'lift'}")
             FRAME(3, UPDATE("a", "'animation':1"))
                 FRAME(4, UPDATE("a", "'animation':'slide'")) "{'frame':4,'time':9}\n" FRAME(
                     5, UPDATE("a", "'animation':null")));
    const Instance *a = instance_named("a");
    play_next();
    assert_true(a->clip == 1 && a->clip_start == 1 && a->changes == 0);
    play_next();
    assert_true(a->clip == 0 && a->clip_start == 9 && a->changes == CHANGE_DEFORMATION);
    play_next();
    assert_true(a->clip == NO_CLIP && a->changes == CHANGE_DEFORMATION);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(nodes_become_instances_lights_and_a_camera),
        cmocka_unit_test(every_animation_plays_from_the_frame_of_the_event),
        cmocka_unit_test(one_animation_can_be_chosen_and_stopped),
        cmocka_unit_test(the_trace_can_take_the_camera_and_give_it_back),
        cmocka_unit_test(a_scene_moves_and_leaves_as_a_whole),
        cmocka_unit_test(placements_share_one_reading_of_their_file),
        cmocka_unit_test(only_the_latest_unused_files_are_kept),
        cmocka_unit_test(a_view_holds_all_that_the_files_camera_sees),
        cmocka_unit_test(a_file_keeps_its_units_and_axes_in_another_space),
        cmocka_unit_test(a_mesh_clip_is_named_or_numbered_and_restarts_only_when_it_changes),
    };
    return cmocka_run_group_tests(tests, copy_level, NULL);
}
