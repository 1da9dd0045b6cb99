#include "support/played.h"

#define ADD(id) "{'op':'add','id':'" id "','mesh':'box'}"
#define REMOVE(id) "{'op':'remove','id':'" id "'}"
#define UPDATE(fields) "{'op':'update','id':'a'," fields "}"
#define START TRACE_HEADER FRAME(0, BOX_MESH ",{'op':'mesh','id':'ball','shape':'sphere'}," ADD("a"))
#define QUARTER_TURN_ABOUT_Y "[0,1,0,1]"

TEST(frames_fill_gaps_and_keep_time) {
    const Scene *scene = play(
        "{'format':'vsmsim-trace','version':1,'fps':10}\n{'frame':5}\n{'frame':7}\n{'frame':7,'time':3}\n{'frame':9}");
    static const double times[] = {0.5, 0.6, 3, 3.1, 3.2};
    for (int i = 0; i < 5; i++) {
        assert_int_equal(i ? play_next()->frame : scene->frame, 5 + i);
        assert_near(scene->time, times[i], 1e-12);
    }
    Error error;
    assert_int_equal(playback_next(playing(), &error), PLAYBACK_END);
}

TEST(an_instance_starts_with_the_defaults) {
    const Scene *scene = play(START);
    const Instance *a = instance_named("a");
    assert_true(a->nanite && a->cast_shadow && a->visible && !a->deforming && scene->meshes_changed);
    assert_true(a->clip == NO_CLIP && a->wind.amplitude == 0 && a->surface == SURFACE_OPAQUE);
    assert_true(affine_equal(&a->transform, &AFFINE_IDENTITY));
    assert_int_equal(a->changes, CHANGE_ADDED);
    assert_string_equal(a->group, "box");
}

TEST(events_leave_the_right_change_bits) {
    static const struct {
        const char *events;
        uint32_t changes;
    } cases[] = {
        {"", 0},
        {UPDATE("'position':[1,0,0]"), CHANGE_TRANSFORM},
        {UPDATE("'scale':1"), CHANGE_TRANSFORM | CHANGE_RESENT},
        {UPDATE("'position':[1,0,0]") "," UPDATE("'position':[1,0,0]"), CHANGE_TRANSFORM},
        {UPDATE("'position':[0,0,0]") "," UPDATE("'scale':2"), CHANGE_TRANSFORM},
        {"{'op':'move','ids':['a','a'],'positions':[1,0,0,0,0,0]}", CHANGE_TRANSFORM | CHANGE_RESENT},
        {UPDATE("'visible':true,'mesh':'box','group':'box','wpo':null,'animation':null"), 0},
        {UPDATE("'visible':false"), CHANGE_SHADOW},
        {UPDATE("'cast_shadow':false"), CHANGE_SHADOW},
        {UPDATE("'nanite':false"), CHANGE_SHADOW},
        {UPDATE("'invalidation':'rigid'"), CHANGE_SHADOW},
        {UPDATE("'wpo':{'amplitude':1}"), CHANGE_SHADOW},
        {UPDATE("'mesh':'ball','group':'box'"), CHANGE_SHADOW},
        {UPDATE("'deforming':true"), CHANGE_DEFORMATION},
        {UPDATE("'resident_lod':2"), CHANGE_OTHER},
        {UPDATE("'surface':'hair'"), CHANGE_OTHER},
        {UPDATE("'group':'props'"), CHANGE_OTHER},
        {UPDATE("'scale':2") "," REMOVE("a"), CHANGE_REMOVED},
        {REMOVE("a") "," ADD("a") "," UPDATE("'scale':2"), CHANGE_REMOVED | CHANGE_ADDED},
        {REMOVE("a") "," ADD("b") "," REMOVE("b"), CHANGE_REMOVED},
        {ADD("b") "," REMOVE("b"), 0},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const Scene *scene = play(textf(START FRAME(1, "%s") "{'frame':2}", cases[i].events));
        if (play_next()->instances[0].changes != cases[i].changes)
            fail_msg("%s left %u", cases[i].events, scene->instances[0].changes);
        assert_int_equal(arrlenu(scene->changed), cases[i].changes != 0);
        assert_int_equal(play_next()->instances[0].changes, 0);
        assert_int_equal(arrlenu(scene->changed), 0);
    }
}

TEST(an_update_keeps_what_it_does_not_give) {
    play(START FRAME(
        0, UPDATE("'position':[1,2,3],'scale':[2,3,4],'wpo':{'amplitude':2,'frequency':5,'disable_distance':9}"))
             FRAME(1, UPDATE("'rotation':" QUARTER_TURN_ABOUT_Y ",'wpo':{'amplitude':3}"))
                 FRAME(2, UPDATE("'matrix':[-5,0,0,0,0,6,0,0,0,0,7,0,8,9,10,1]"))
                     FRAME(3, "{'op':'move','ids':['a'],'positions':[0,1,0],'rotations':" QUARTER_TURN_ABOUT_Y "}")
                         FRAME(4, UPDATE("'scale':0")) FRAME(5, UPDATE("'scale':1")));
    const Instance *a = instance_named("a");
    assert_true(a->wind.bounds == 2 && a->wind.frequency == 5 && a->wind.disable_distance == 9);
    play_next();
    assert_vec3(affine_point(&a->transform, (Vec3){1, 1, 1}), 1 + 4, 2 + 3, 3 - 2);
    assert_true(a->wind.bounds == 3 && a->wind.frequency == 1 && isinf(a->wind.disable_distance));
    play_next();
    assert_vec3(affine_point(&a->transform, (Vec3){1, 1, 1}), 3, 15, 17);
    play_next();
    assert_vec3(affine_point(&a->transform, (Vec3){1, 1, 1}), 7, 7, 5);
    play_next();
    play_next();
    assert_vec3(a->transform.axis[0], 0, 0, -1);
}

TEST(a_reused_mesh_handle_gets_a_new_serial_and_clusters) {
    const char *path =
        quoted_file("meshes.jsonl", START
                    "{'frame':1}\n" FRAME(2, "{'op':'remove','mesh':'ball'},{'op':'mesh','id':'x','shape':'box'},{'op':"
                                             "'remove','mesh':'x'},{'op':'mesh','id':'ball','shape':'plane'}"));
    const Scene *scene = play_with((PlaybackOptions){.path = path});
    uint64_t serial = scene->meshes[1].serial, hash = playback_geometry_hash(playing());
    assert_false(play_next()->meshes_changed);
    assert_true(play_next()->meshes_changed);
    assert_int_equal(arrlenu(scene->meshes), 2);
    assert_true(scene->meshes[1].serial > serial);
    assert_int_equal(scene->meshes[1].clusters->triangle_count, 2);
    assert_int_not_equal(playback_geometry_hash(playing()), hash);
}

TEST(a_light_moves_only_when_it_differs_from_the_last_frame) {
#define LAMP(fields) "{'op':'light','id':'lamp'," fields "}"
    const Scene *scene =
        play(TRACE_HEADER FRAME(0, "{'op':'light','id':'sun','type':'directional','direction':[0,-2,0]}," LAMP(
                                       "'type':'spot'") "," LAMP("'position':[1,2,3]"))
                 FRAME(1, LAMP("'range':20") "," LAMP(
                              "'range':10,'source_radius':1") ",{'op':'light','id':'sun','position':[5,0,0]}")
                     FRAME(2, REMOVE("sun") "," LAMP(
                                  "'cone':30") ",{'op':'light','id':'sun','type':'rect','size':[2,3]}") "{'frame':3}");
    assert_vec3(light_named("sun")->direction, 0, -1, 0);
    assert_vec3(light_named("lamp")->direction, 0, 0, -1);
    assert_near(light_named("lamp")->cone, PI / 4, 1e-12);
    assert_false(light_named("lamp")->moved);
    play_next();
    assert_false(light_named("lamp")->moved || light_named("sun")->moved);
    play_next();
    assert_true(scene->lights[0].moved && !scene->lights[1].moved && scene->lights[0].serial < scene->lights[1].serial);
    assert_vec3(scene->lights[0].position, 1, 2, 3);
    assert_true(scene->lights[1].type == LIGHT_RECT && scene->lights[1].size[1] == 3);
    assert_false(play_next()->lights[0].moved || scene->lights_changed);
}

TEST(a_camera_keeps_its_fields_but_not_its_cut) {
    const Scene *scene =
        play(TRACE_HEADER "{'frame':0}\n" FRAME(
            1, "{'op':'camera','position':[0,0,5],'look_at':[0,0,0],'fov':60,'cut':true,'dof':{'focus':4,'blur':8}}")
                 FRAME(2, "{'op':'camera','position':[0,5,0]}")
                     FRAME(3, "{'op':'camera','rotation':" QUARTER_TURN_ABOUT_Y ",'dof':null,'ortho_width':30}")
                         FRAME(4, "{'op':'camera','position':[9,9,9],'ortho_width':0}")
                             FRAME(5, "{'op':'camera','active':false}"));
    const Camera *camera = &scene->cameras[0];
    assert_false(camera->active);
    play_next();
    assert_true(camera->active && camera->cut && camera->dof_blur == 8 && camera->near == 0.1);
    assert_vec3(camera->right, 1, 0, 0);
    assert_vec3(camera->up, 0, 1, 0);
    play_next();
    assert_false(camera->cut);
    assert_near(camera->fov, PI / 3, 1e-12);
    assert_vec3(camera->forward, 0, -1, 0);
    assert_vec3(camera->up, 0, 0, -1);
    assert_vec3(camera->right, 1, 0, 0);
    play_next();
    assert_true(camera->dof_blur == 0 && camera->ortho_width == 30);
    play_next();
    assert_vec3(camera->forward, -1, 0, 0);
    assert_true(camera->ortho_width == 0);
    assert_false(play_next()->cameras[0].active);
}

TEST(viewports_scale_with_the_resolution) {
    const char *path = quoted_file(
        "views.jsonl", TRACE_HEADER FRAME(0, "{'op':'camera','viewport':[0,0,960,1080]},"
                                             "{'op':'camera','view':1,'viewport':[960,540,960,540]},{'op':'camera','"
                                             "view':2,'viewport':[1919,0,1,1]},{'op':'camera','view':3}"));
    const Scene *scene = play_with((PlaybackOptions){.path = path, .resolution = {101, 50}});
    static const uint32_t expected[MAX_VIEWS][4] = {{0, 0, 51, 50}, {51, 25, 50, 25}, {100, 0, 1, 1}, {0, 0, 101, 50}};
    for (int view = 0; view < MAX_VIEWS; view++)
        assert_memory_equal(scene->cameras[view].viewport, expected[view], sizeof expected[view]);
}

TEST(settings_last_a_frame_and_marks_stay) {
    const Scene *scene =
        play(TRACE_HEADER FRAME(0, "{'op':'set','settings':{'Cache':false,'b':-1.50}},{'op':'mark','label':'intro'}")
                 FRAME(0, "{'op':'set','settings':{'c':'lru'}}") "{'frame':1}");
    size_t count;
    const TraceSetting *settings = playback_settings(playing(), &count);
    assert_int_equal(count, 3);
    assert_string_equal(textf("%s=%s %s %s", settings[0].name, settings[0].value, settings[1].value, settings[2].value),
                        "Cache=0 -1.50 lru");
    assert_contains(settings[2].source, "played.jsonl:3");
    play_next();
    playback_settings(playing(), &count);
    assert_int_equal(count, 0);
    assert_string_equal(scene->mark, "intro");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(frames_fill_gaps_and_keep_time),
        cmocka_unit_test(an_instance_starts_with_the_defaults),
        cmocka_unit_test(events_leave_the_right_change_bits),
        cmocka_unit_test(an_update_keeps_what_it_does_not_give),
        cmocka_unit_test(a_reused_mesh_handle_gets_a_new_serial_and_clusters),
        cmocka_unit_test(a_light_moves_only_when_it_differs_from_the_last_frame),
        cmocka_unit_test(a_camera_keeps_its_fields_but_not_its_cut),
        cmocka_unit_test(viewports_scale_with_the_resolution),
        cmocka_unit_test(settings_last_a_frame_and_marks_stay),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
