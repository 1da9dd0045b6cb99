// Loading meshes and comparing points in tests.
#pragma once

#include "assets/floats.h"
#include "support/testing.h"

#define assert_point(point, x_, y_, z_) check_point(point, (Vec3){x_, y_, z_}, __FILE__, __LINE__)

static inline void check_point(Vec3 point, Vec3 expected, const char *file, int line) {
    check_near(point.x, expected.x, 1e-5, file, line);
    check_near(point.y, expected.y, 1e-5, file, line);
    check_near(point.z, expected.z, 1e-5, file, line);
}

// Fails the test with the reason if the file does not load.
static inline Mesh *loaded_mesh(const char *path) {
    Error error;
    Mesh *mesh = mesh_from_gltf(path, &error);
    if (!mesh) {
        fail_msg("%s", error.message);
        __builtin_unreachable();
    }
    return mesh;
}

static inline Vec3 mesh_corner(const Mesh *mesh, size_t triangle, size_t corner) {
    return widen3(mesh->positions[mesh->indices[3 * triangle + corner]]);
}

// Twice the area long.
static inline Vec3 mesh_normal(const Mesh *mesh, size_t triangle) {
    Vec3 first = mesh_corner(mesh, triangle, 0);
    return vec3_cross(vec3_sub(mesh_corner(mesh, triangle, 1), first), vec3_sub(mesh_corner(mesh, triangle, 2), first));
}

static inline bool box_holds(Box box, Vec3 point) {
    Box grown = box_with_point(box, point);
    return vec3_equal(grown.min, box.min) && vec3_equal(grown.max, box.max);
}
