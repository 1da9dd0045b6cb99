// Between the host's doubles and the floats that shaders read.
#pragma once

#include "assets/mesh.h"

// Drivers disagree on denormals. Anything smaller than this becomes 0, so that a square is still a normal number.
#define SMALLEST_FLOAT 1e-15

static inline float narrow(double value) {
    return fabs(value) < SMALLEST_FLOAT ? 0.0F : (float)value;
}

static inline vec3 narrow3(Vec3 v) {
    return (vec3){narrow(v.x), narrow(v.y), narrow(v.z)};
}

static inline Vec3 widen3(vec3 v) {
    return (Vec3){v.x, v.y, v.z};
}

// False for NaN too.
static inline bool within_coordinate_limit(Vec3 v) {
    return fabs(v.x) <= MAX_COORDINATE && fabs(v.y) <= MAX_COORDINATE && fabs(v.z) <= MAX_COORDINATE;
}

static inline Box box_of_points(const vec3 *points, size_t count) {
    Box box = BOX_EMPTY;
    for (size_t i = 0; i < count; i++)
        box = box_with_point(box, widen3(points[i]));
    return box;
}
