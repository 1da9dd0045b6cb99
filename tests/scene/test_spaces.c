#include "support/played.h"

#define IN_SPACE(name) "{'format':'vsmsim-trace','version':1,'space':'" name "'}\n"
#define ADD(id, mesh, fields) ",{'op':'add','id':'" id "','mesh':'" mesh "'," fields "}"
#define TRIANGLE(positions, indices) ",{'op':'mesh','id':'tri','positions':" positions ",'indices':" indices "}"
#define LAMP(fields) ",{'op':'light','id':'lamp','type':'spot'," fields "}"
#define SUN(direction) ",{'op':'light','id':'sun','type':'directional','direction':" direction "}"
#define CAMERA(fields) ",{'op':'camera'," fields "}"

// One scene, worked out by hand for each space.
static const char *const TRACES[] = {
    IN_SPACE("gltf") FRAME(
        0, BOX_MESH TRIANGLE("[0,0,0,0,0,1,2,0,0]", "[0,1,2]") ADD(
               "a", "box",
               "'position':[1,2,3],'rotation':[0,1,0,1],'scale':[4,5,6],'wpo':{'amplitude':0.5,'disable_distance':40}")
               ADD("b", "tri", "'matrix':[0,2,0,0,-3,0,0,0,0,0,4,0,5,6,7,1]")
                   LAMP("'position':[1,8,2],'direction':[3,-4,0],'range':25")
                       CAMERA("'position':[0,2,8],'rotation':[0,1,0,1],'near':0.5")),
    IN_SPACE("unreal")
        FRAME(0, BOX_MESH TRIANGLE("[0,0,0,0,100,0,200,0,0]", "[0,1,2]")
                     ADD("a", "box",
                         "'position':[100,300,200],'rotator':[0,-90,0],'scale':[400,600,500],'wpo':{'amplitude':50,'"
                         "disable_distance':4000}") ADD("b", "tri", "'matrix':[0,0,2,0,0,4,0,0,-3,0,0,0,500,700,600,1]")
                         LAMP("'position':[100,200,800],'direction':[3,0,-4],'range':2500")
                             CAMERA("'position':[0,800,200],'rotator':[0,180,0],'near':50")),
    IN_SPACE("unity") FRAME(
        0,
        BOX_MESH TRIANGLE("[0,0,0,0,0,1,-2,0,0]", "[0,2,1]") ADD(
            "a", "box",
            "'position':[-1,2,3],'rotation':[0,-1,0,1],'scale':[4,5,6],'wpo':{'amplitude':0.5,'disable_distance':40}")
            ADD("b", "tri", "'matrix':[0,-2,0,0,3,0,0,0,0,0,4,0,-5,6,7,1]")
                LAMP("'position':[-1,8,2],'direction':[-3,-4,0],'range':25")
                    CAMERA("'position':[0,2,8],'rotation':[0,1,0,1],'near':0.5")),
};

static Vec3 corner(const Mesh *mesh, int index) {
    vec3 p = mesh->positions[mesh->indices[index]];
    return (Vec3){p.x, p.y, p.z};
}

TEST(one_scene_is_the_same_in_every_space) {
    for (size_t i = 0; i < COUNT_OF(TRACES); i++) {
        const Scene *scene = play(TRACES[i]);
        const Instance *a = instance_named("a"), *b = instance_named("b");
        assert_vec3(affine_point(&a->transform, (Vec3){1, 10, 100}), 601, 52, -1);
        assert_true(a->wind.amplitude == 0.5 && a->wind.disable_distance == 40);
        assert_vec3(affine_point(&b->transform, (Vec3){1, 10, 100}), -25, 8, 407);
        assert_vec3(corner(scene->meshes[b->mesh].mesh, 1), 0, 0, 1);
        assert_vec3(corner(scene->meshes[b->mesh].mesh, 2), 2, 0, 0);
        assert_vec3(scene->lights[0].position, 1, 8, 2);
        assert_vec3(scene->lights[0].direction, 0.6, -0.8, 0);
        assert_true(scene->lights[0].range == 25 && scene->cameras[0].near == 0.5);
        assert_vec3(scene->cameras[0].position, 0, 2, 8);
        assert_vec3(scene->cameras[0].forward, -1, 0, 0);
        assert_vec3(scene->cameras[0].right, 0, 0, -1);
    }
}

TEST(every_space_gives_the_same_frames) {
    static const char *const stages[] = {
        ADD("floor", "box", "'scale':[64,1,32]") SUN("[1,-4,2]") CAMERA("'position':[9,12,20],'look_at':[1,2,3]"),
        ADD("floor", "box", "'scale':[6400,3200,100]") SUN("[1,2,-4]")
            CAMERA("'position':[900,2000,1200],'look_at':[100,300,200]"),
        ADD("floor", "box", "'scale':[64,1,32]") SUN("[-1,-4,2]") CAMERA("'position':[-9,12,20],'look_at':[-1,2,3]"),
    };
    const char *frames[COUNT_OF(TRACES)];
    for (size_t i = 0; i < COUNT_OF(TRACES); i++) {
        const char *path = quoted_file("space.jsonl", textf("%s" FRAME(0, "%s"), TRACES[i], stages[i] + strlen(",")));
        frames[i] =
            shell_ok("vsmsim run %s --resolution 320x180 -o $SCRATCH/stats >&2; sed -n 2p $SCRATCH/stats", path);
        assert_string_equal(frames[i], frames[0]);
    }
    assert_true(number_at(parsed_json(frames[0]), "pages.requested") >
                number_at(parsed_json(frames[0]), "pages.coarse"));
}

static const Camera *turned_by(const char *rotator) {
    return &play(textf(IN_SPACE("unreal") FRAME(0, "{'op':'camera','rotator':%s}"), rotator))->cameras[0];
}

// Unreal's forward, right and up are glTF's +X, +Z and +Y.
TEST(a_rotator_pitches_up_yaws_right_and_rolls_clockwise) {
    double half = 0.5, most = sqrt(0.75);
    assert_vec3(turned_by("[0,0,0]")->right, 0, 0, 1);
    assert_vec3(turned_by("[30,0,0]")->forward, most, half, 0);
    assert_vec3(turned_by("[0,30,0]")->forward, most, 0, half);
    assert_vec3(turned_by("[0,0,30]")->up, 0, most, half);
    const Camera *camera = turned_by("[30,90,90]");
    assert_vec3(camera->forward, 0, half, most);
    assert_vec3(camera->up, -1, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_scene_is_the_same_in_every_space),
        cmocka_unit_test(every_space_gives_the_same_frames),
        cmocka_unit_test(a_rotator_pitches_up_yaws_right_and_rolls_clockwise),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
