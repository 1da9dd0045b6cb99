// Vector maths in doubles. Everything here gives the same bits on every system: it uses only IEEE operations.
#pragma once

#include <math.h>
#include <stdbool.h>

#define PI 3.14159265358979323846
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define CLAMP(value, low, high) MIN(MAX(value, low), high)

typedef struct {
    double x, y, z;
} Vec3;

typedef struct {
    double x, y, z, w;
} Quat;

// Maps p to axis[0] * p.x + axis[1] * p.y + axis[2] * p.z + origin.
typedef struct {
    Vec3 axis[3];
    Vec3 origin;
} Affine;

// Empty when min > max.
typedef struct {
    Vec3 min, max;
} Box;

#define AFFINE_IDENTITY ((Affine){{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, {0, 0, 0}})
#define BOX_EMPTY ((Box){{INFINITY, INFINITY, INFINITY}, {-INFINITY, -INFINITY, -INFINITY}})

static inline Vec3 vec3_add(Vec3 a, Vec3 b) {
    return (Vec3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline Vec3 vec3_sub(Vec3 a, Vec3 b) {
    return (Vec3){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Vec3 vec3_scale(Vec3 a, double factor) {
    return (Vec3){a.x * factor, a.y * factor, a.z * factor};
}

static inline double vec3_dot(Vec3 a, Vec3 b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Vec3 vec3_cross(Vec3 a, Vec3 b) {
    return (Vec3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline double vec3_length(Vec3 a) {
    return sqrt(vec3_dot(a, a));
}

static inline Vec3 vec3_normalize(Vec3 a) {
    return vec3_scale(a, 1 / vec3_length(a));
}

static inline Vec3 vec3_abs(Vec3 a) {
    return (Vec3){fabs(a.x), fabs(a.y), fabs(a.z)};
}

static inline bool vec3_equal(Vec3 a, Vec3 b) {
    return a.x == b.x && a.y == b.y && a.z == b.z;
}

static inline Vec3 affine_vector(const Affine *m, Vec3 v) {
    return vec3_add(vec3_add(vec3_scale(m->axis[0], v.x), vec3_scale(m->axis[1], v.y)), vec3_scale(m->axis[2], v.z));
}

static inline Vec3 affine_point(const Affine *m, Vec3 p) {
    return vec3_add(affine_vector(m, p), m->origin);
}

static inline bool affine_axes_equal(const Affine *a, const Affine *b) {
    return vec3_equal(a->axis[0], b->axis[0]) && vec3_equal(a->axis[1], b->axis[1]) &&
           vec3_equal(a->axis[2], b->axis[2]);
}

static inline bool affine_equal(const Affine *a, const Affine *b) {
    return vec3_equal(a->origin, b->origin) && affine_axes_equal(a, b);
}

static inline double affine_determinant(const Affine *m) {
    return vec3_dot(m->axis[0], vec3_cross(m->axis[1], m->axis[2]));
}

static inline bool box_is_empty(Box box) {
    return box.min.x > box.max.x;
}

static inline Box box_union(Box a, Box b) {
    return (Box){{MIN(a.min.x, b.min.x), MIN(a.min.y, b.min.y), MIN(a.min.z, b.min.z)},
                 {MAX(a.max.x, b.max.x), MAX(a.max.y, b.max.y), MAX(a.max.z, b.max.z)}};
}

static inline Box box_with_point(Box box, Vec3 p) {
    return box_union(box, (Box){p, p});
}

static inline Vec3 box_center(Box box) {
    return vec3_scale(vec3_add(box.min, box.max), 0.5);
}

// Half of the size.
static inline Vec3 box_extent(Box box) {
    return vec3_scale(vec3_sub(box.max, box.min), 0.5);
}

static inline double quat_dot(Quat a, Quat b) {
    return a.x * b.x + a.y * b.y + a.z * b.z + a.w * b.w;
}

// Scaled to unit length; no rotation if it has none.
Quat quat_normalize(Quat q);
// The short way from `a` to `b`, at an even pace.
Quat quat_slerp(Quat a, Quat b, double fraction);

// `rotation` has unit length.
Affine affine_from_parts(Vec3 position, Quat rotation, Vec3 scale);
// Applies `inner` first.
Affine affine_multiply(const Affine *outer, const Affine *inner);
// Its determinant is not 0.
Affine affine_inverse(const Affine *m);
// Without the origin. This is also the inverse of the matrix whose rows are the axes.
Affine affine_inverse_transposed(const Affine *m);
Box box_transformed(Box box, const Affine *m);

// Stand-ins for the C library's functions, whose last bit differs between systems. Angles are in radians.
double exact_sin(double angle);
double exact_cos(double angle);
double exact_tan(double angle);
double exact_atan2(double y, double x);
double exact_log2(double x);
double exact_exp2(double x);
