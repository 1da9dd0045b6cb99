// Where a light's texels lie in the world, worked out in doubles from the documented layout of its maps.
#pragma once

#include "scene/scene.h"

// The axes of a sun's grid or of a spot light's map, and the light's direction.
static inline Affine light_axes(const Light *light) {
    Vec3 l = light->direction;
    Vec3 u = vec3_normalize(vec3_cross(l, fabs(l.y) > 0.99 ? (Vec3){0, 0, 1} : (Vec3){0, 1, 0}));
    return (Affine){{u, vec3_cross(l, u), l}, {0, 0, 0}};
}

// A local light's map: x, y and the way that it looks. Cube face 2a + s looks along axis a, backwards if s is 1.
static inline Affine face_axes(const Light *light, uint32_t face) {
    if (light->type == LIGHT_SPOT)
        return light_axes(light);
    const Vec3 *world = AFFINE_IDENTITY.axis;
    uint32_t a = face / 2;
    return (Affine){{world[(a + 1) % 3], world[(a + 2) % 3], vec3_scale(world[a], face % 2 ? -1 : 1)}, {0, 0, 0}};
}

static inline Vec3 in_axes(Affine axes, Vec3 v) {
    return (Vec3){vec3_dot(axes.axis[0], v), vec3_dot(axes.axis[1], v), vec3_dot(axes.axis[2], v)};
}

// The slope at the map's edge.
static inline double face_slope(const Light *light) {
    return light->type == LIGHT_SPOT ? tan(light->cone) : 1;
}

static inline double sun_page_metres(int level) {
    return ldexp(0.01, level - 4);
}
