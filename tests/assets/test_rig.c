// Expected values are worked out from the glTF 2.0 specification: 3.7.2.2, 3.7.3 and appendix C.
#include "assets/gltf.h"
#include "base/memory.h"
#include "support/gltf_files.h"
#include "support/meshes.h"

#define HALF_ROOT 0.70710678F

static Vec3 posed(const Mesh *mesh, double seconds, uint32_t vertex) {
    Affine joints[8];
    float weights[8];
    rig_pose(mesh->rig, 0, seconds, joints, weights);
    return rig_position(mesh->rig, vertex, joints, weights);
}

static void check_clip_bounds(const Mesh *mesh, double looseness) {
    const Rig *rig = mesh->rig;
    Affine *joints = NEW_ARRAY(Affine, rig->joint_count);
    float *weights = NEW_ARRAY(float, rig->morph_target_count);
    for (uint32_t clip = 0; clip < rig->clip_count; clip++) {
        Box seen = mesh->bounds;
        for (uint32_t step = 0, steps = MIN(2000, 500000 / mesh->vertex_count); step < steps; step++) {
            rig_pose(rig, clip, rig->clips[clip].duration * step / steps, joints, weights);
            for (uint32_t v = 0; v < mesh->vertex_count; v++)
                seen = box_with_point(seen, rig_position(rig, v, joints, weights));
        }
        Box bounds = rig->clips[clip].bounds;
        assert_true(box_holds(bounds, seen.min) && box_holds(bounds, seen.max));
        assert_true(vec3_length(box_extent(bounds)) <= looseness * vec3_length(box_extent(seen)));
    }
    free(joints);
    free(weights);
}

// Accessor 0 is a triangle whose first vertex is (1, 0, 0); 1 has the times 1 and 3; the caller adds 2, the values.
static GltfFile keyed_file(void) {
    GltfFile file = {0};
    ADD_VEC3S(&file, 1, 0, 0, 0, 1, 0, 0, 0, 0);
    ADD_SCALARS(&file, 1, 3);
    return file;
}

static const char *write_keyed(GltfFile *file, const char *path, const char *interpolation) {
    return gltf_write(file, textf("'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],"
                                  "'nodes':[{'children':[1]},{'mesh':0},{'mesh':0,'translation':[0,0,1]}],"
                                  "'animations':[{'samplers':[{'input':1,'output':2,'interpolation':'%s'}],"
                                  "'channels':[{'sampler':0,'target':{'node':0,'path':'%s'}}]}]",
                                  interpolation, path));
}

TEST(linear_keys_clamp_before_the_first_and_loop_after_the_last) {
    GltfFile file = keyed_file();
    ADD_VEC3S(&file, 0, 2, 0, 0, 6, 0);
    const char *path = write_keyed(&file, "translation", "LINEAR");
    Mesh *mesh = loaded_mesh(path);
    assert_string_equal(mesh->rig->clips[0].name, "animation0");
    assert_point(mesh_corner(mesh, 0, 0), 1, 0, 0);
    assert_point(posed(mesh, 0.5, 0), 1, 2, 0);
    assert_point(posed(mesh, 1.5, 0), 1, 3, 0);
    assert_point(posed(mesh, 3 + 2.5, 0), 1, 5, 0);
    assert_point(posed(mesh, 2.5, 3), 1, 0, 1);
    check_clip_bounds(mesh, 1.01);
    mesh_free(mesh);

    Error error;
    Gltf *gltf = gltf_open(path, &error);
    Affine worlds[3];
    gltf_pose(gltf, 0, 1.5, worlds);
    assert_point(worlds[1].origin, 0, 3, 0);
    assert_true(gltf_node_moves(gltf, 1, 0) && !gltf_node_moves(gltf, 2, 0) && !gltf_node_deforms(gltf, 1, 0));
    mesh = gltf_mesh(gltf, 0, &error);
    assert_null(mesh->rig);
    mesh_free(mesh);
    gltf_close(gltf);
}

TEST(step_keys_hold) {
    GltfFile file = keyed_file();
    ADD_VEC3S(&file, 2, 1, 1, 5, 1, 1);
    Mesh *mesh = loaded_mesh(write_keyed(&file, "scale", "STEP"));
    assert_point(posed(mesh, 2.99, 0), 2, 0, 0);
    mesh_free(mesh);
}

TEST(rotations_take_the_short_way_at_an_even_speed) {
    GltfFile file = keyed_file();
    ADD_VEC4S(&file, 0, 0, 0, 1, 0, 0, -0.8660254F, -0.5F); // 120 degrees about z, negated
    Mesh *mesh = loaded_mesh(write_keyed(&file, "rotation", "LINEAR"));
    assert_point(posed(mesh, 1.5, 0), sqrt(3) / 2, 0.5, 0);
    check_clip_bounds(mesh, 1.4);
    mesh_free(mesh);
}

// At t = 1/4 the Hermite weights are 27/32 and 5/32 for the values, 9/64 and -3/64 for the tangents times 2 s.
TEST(cubic_keys_follow_their_tangents) {
    GltfFile file = keyed_file();
    ADD_VEC3S(&file, 99, 99, 99, 0, 1, 0, 0, 16, 0, 0, -8, 0, 0, 2, 0, 99, 99, 99);
    Mesh *mesh = loaded_mesh(write_keyed(&file, "translation", "CUBICSPLINE"));
    assert_point(posed(mesh, 1.5, 0), 1, 27.0 / 32 + 2 * 5.0 / 32 + 32 * 9.0 / 64 + 16 * 3.0 / 64, 0);
    check_clip_bounds(mesh, 1.01);
    mesh_free(mesh);
}

// Joint 1 stands at (0, 1, 0) and turns a quarter about z in 1 s, while the morph weight goes from 0 to 2.
// The mesh's own node is moved, which a skin ignores.
TEST(morphs_apply_before_the_skin) {
    GltfFile file = {0};
    ADD_VEC3S(&file, 0, 0, 0, 1, 1, 0, 0, 2, 0);
    gltf_add(&file, "'componentType':5121,'type':'VEC4','count':3", (uint8_t[]){0, 0, 0, 0, 0, 1, 0, 0, 1, 9, 0, 0},
             12);
    ADD_VEC4S(&file, 1, 0, 0, 0, 0.25, 0.75, 0, 0, 1, 0, 0, 0);
    ADD_FLOATS(&file, "MAT4", 16, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, //
               1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, -1, 0, 1);
    ADD_VEC3S(&file, 0, 0, 0, 0, 0, 0, 0, 1, 0);
    ADD_SCALARS(&file, 0, 1, 2);
    ADD_VEC4S(&file, 0, 0, 0, 1, 0, 0, HALF_ROOT, HALF_ROOT, 0, 0, 0, 1);
    ADD_SCALARS(&file, 0, 2, 0);
    const char *path = gltf_write(
        &file, "'meshes':[{'primitives':[{'attributes':{'POSITION':0,'JOINTS_0':1,'WEIGHTS_0':2},"
               "'targets':[{'POSITION':4}]}],'weights':[0.5]}],'skins':[{'joints':[1,2],'inverseBindMatrices':3}],"
               "'nodes':[{'mesh':0,'skin':0,'translation':[50,0,0]},{'children':[2],'translation':[0,0,7]},"
               "{'translation':[0,1,0]}],'animations':[{'samplers':[{'input':5,'output':6},{'input':5,'output':7}],"
               "'channels':[{'sampler':0,'target':{'node':2,'path':'rotation'}},"
               "{'sampler':1,'target':{'node':0,'path':'weights'}}]}]");
    Error error;
    Gltf *gltf = gltf_open(path, &error);
    assert_true(gltf_node_deforms(gltf, 0, 0));
    Mesh *meshes[] = {loaded_mesh(path), gltf_mesh(gltf, 0, &error)};
    gltf_close(gltf);
    for (int i = 0; i < 2; i++) {
        assert_point(mesh_corner(meshes[i], 0, 2), 0, 2.5, 7);
        assert_point(posed(meshes[i], 1, 0), 0, 0, 7);
        assert_point(posed(meshes[i], 1, 1), 0.25, 0.25 + 0.75 * 2, 7);
        assert_point(posed(meshes[i], 1, 2), -3, 1, 7);
        assert_point(posed(meshes[i], 0.5, 2), -2 * HALF_ROOT, 1 + 2 * HALF_ROOT, 7);
        check_clip_bounds(meshes[i], 1.4);
        mesh_free(meshes[i]);
    }
}

static float random_number(uint32_t *seed) {
    *seed = *seed * 1664525 + 1013904223;
    return (float)(*seed >> 8) / (1 << 23) - 1;
}

// Keys so close that a slice of the bounds holds several, on a chain of three nodes.
TEST(clip_bounds_hold_under_random_keys) {
    enum { KEYS = 700 };
    static const char *const modes[] = {"LINEAR", "STEP", "CUBICSPLINE"};
    for (uint32_t round = 0, seed = 1; round < 18; round++) {
        size_t keys = round % 2 ? KEYS : 3;
        size_t values = keys * (round % 3 == 2 ? 3 : 1);
        float numbers[KEYS * 12];
        GltfFile file = keyed_file();
        for (size_t i = 0; i < keys; i++)
            numbers[i] = (float)i;
        gltf_add_floats(&file, "SCALAR", 1, numbers, keys * sizeof(float));
        for (size_t i = 0; i < COUNT_OF(numbers); i++)
            numbers[i] = random_number(&seed);
        gltf_add_floats(&file, "VEC3", 3, numbers, values * 3 * sizeof(float));
        gltf_add_floats(&file, "VEC4", 4, numbers, values * 4 * sizeof(float));
        const char *mode = modes[round % 3];
        Mesh *mesh = loaded_mesh(gltf_write(
            &file, textf("'meshes':[{'primitives':[{'attributes':{'POSITION':0}}]}],'nodes':[{'children':[1]},"
                         "{'children':[2],'scale':[1,-3,2]},{'mesh':0}],'animations':[{'samplers':["
                         "{'input':2,'output':3,'interpolation':'%s'},{'input':2,'output':4,'interpolation':'%s'}],"
                         "'channels':[{'sampler':1,'target':{'node':0,'path':'rotation'}},"
                         "{'sampler':0,'target':{'node':1,'path':'translation'}},"
                         "{'sampler':1,'target':{'node':2,'path':'rotation'}},"
                         "{'sampler':0,'target':{'node':2,'path':'scale'}}]}]",
                         mode, mode)));
        check_clip_bounds(mesh, 5);
        mesh_free(mesh);
    }
}

TEST(real_clips_have_close_bounds) {
    static const char *const names[] = {"bench/meshes/runner.glb", "data/gltf/khronos/Fox/glTF-Binary/Fox.glb",
                                        "data/gltf/khronos/InterpolationTest/glTF-Binary/InterpolationTest.glb",
                                        "data/gltf/khronos/MorphStressTest/glTF-Binary/MorphStressTest.glb"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        Mesh *mesh = loaded_mesh(data_path(names[i]));
        check_clip_bounds(mesh, 1.3);
        mesh_free(mesh);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(linear_keys_clamp_before_the_first_and_loop_after_the_last),
        cmocka_unit_test(step_keys_hold),
        cmocka_unit_test(rotations_take_the_short_way_at_an_even_speed),
        cmocka_unit_test(cubic_keys_follow_their_tangents),
        cmocka_unit_test(morphs_apply_before_the_skin),
        cmocka_unit_test(clip_bounds_hold_under_random_keys),
        cmocka_unit_test(real_clips_have_close_bounds),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
