#include "support/meshes.h"

// Positive when the triangles face outward.
static double volume(const Mesh *mesh) {
    double sum = 0;
    for (uint32_t i = 0; i < mesh->triangle_count; i++)
        sum += vec3_dot(mesh_corner(mesh, i, 0), mesh_normal(mesh, i)) / 6;
    return sum;
}

TEST(shapes_have_unit_size_and_face_outward) {
    Mesh *box = mesh_from_shape(SHAPE_BOX);
    assert_int_equal(box->triangle_count, 12);
    assert_near(volume(box), 1, 1e-12);
    Mesh *sphere = mesh_from_shape(SHAPE_SPHERE);
    assert_int_equal(sphere->triangle_count, 64 * (2 * 32 - 2));
    assert_near(volume(sphere), PI / 6, 0.003);
    assert_point(sphere->bounds.min, -0.5, -0.5, -0.5);
    Mesh *plane = mesh_from_shape(SHAPE_PLANE);
    assert_point(vec3_add(mesh_normal(plane, 0), mesh_normal(plane, 1)), 0, 2, 0);
    assert_point(plane->bounds.max, 0.5, 0, 0.5);
    mesh_free(box);
    mesh_free(sphere);
    mesh_free(plane);
}

TEST(arrays_are_checked) {
    Error error;
    float positions[] = {1e-40F, 0, 0, 1, 0, 0, 0, 1, 0};
    Mesh *mesh = mesh_from_arrays(positions, 3, (uint32_t[]){0, 1, 2}, 1, true, &error);
    assert_true(mesh->materials[0].two_sided);
    assert_true(mesh->positions[0].x == 0);
    mesh_free(mesh);
    assert_null(mesh_from_arrays(positions, 3, (uint32_t[]){0, 1, 3}, 1, false, &error));
    assert_contains(error.message, "the index 3, but there are 3 vertices");
    assert_null(mesh_from_arrays(positions, 3, NULL, MAX_MESH_TRIANGLES + 1, false, &error));
    assert_contains(error.message, "16777216");
    static const float wrong[] = {NAN, INFINITY, -2e7F};
    for (int i = 0; i < 3; i++) {
        positions[4] = wrong[i];
        assert_null(mesh_from_arrays(positions, 3, (uint32_t[]){0, 1, 2}, 1, false, &error));
        assert_contains(error.message, "vertex 1");
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shapes_have_unit_size_and_face_outward),
        cmocka_unit_test(arrays_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
