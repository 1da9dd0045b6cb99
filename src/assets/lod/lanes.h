// Four floats at once. Each operation is IEEE's on each lane, so the results are the same on every processor.
#pragma once

#include "assets/mesh.h"

enum { LANES = 4 };

typedef float Floats __attribute__((vector_size(LANES * sizeof(float))));
typedef int32_t Ints __attribute__((vector_size(LANES * sizeof(int32_t)))); // a comparison gives -1 or 0

typedef struct {
    Floats x, y, z;
} Points;

static inline Floats floats_of(float value) {
    return (Floats){value, value, value, value};
}

static inline Floats floats_choose(Ints condition, Floats yes, Floats no) {
    return (Floats)((condition & (Ints)yes) | (~condition & (Ints)no));
}

static inline Floats floats_min(Floats a, Floats b) {
    return floats_choose(a < b, a, b);
}

static inline Floats floats_max(Floats a, Floats b) {
    return floats_choose(a > b, a, b);
}

static inline Floats floats_abs(Floats a) {
    return (Floats)((Ints)a & INT32_MAX);
}

// Bit i is set if lane i is.
static inline uint32_t lane_bits(Ints condition) {
#ifdef __SSE__
    return (uint32_t)__builtin_ia32_movmskps((Floats)condition);
#else
    return (uint32_t)((condition[0] & 1) | (condition[1] & 2) | (condition[2] & 4) | (condition[3] & 8));
#endif
}

static inline Points points_of(vec3 p) {
    return (Points){floats_of(p.x), floats_of(p.y), floats_of(p.z)};
}

static inline Points points_sub(Points a, Points b) {
    return (Points){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline Points points_scale(Points a, Floats factor) {
    return (Points){a.x * factor, a.y * factor, a.z * factor};
}

static inline Floats points_dot(Points a, Points b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline Points points_cross(Points a, Points b) {
    return (Points){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// a * b - c * d, rounded once.
static inline Floats floats_determinant(Floats a, Floats b, Floats c, Floats d) {
    typedef double Doubles __attribute__((vector_size(LANES * sizeof(double))));
    return __builtin_convertvector(__builtin_convertvector(a, Doubles) * __builtin_convertvector(b, Doubles) -
                                       __builtin_convertvector(c, Doubles) * __builtin_convertvector(d, Doubles),
                                   Floats);
}

// For the edges of a sliver too.
static inline Points points_exact_cross(Points a, Points b) {
    return (Points){floats_determinant(a.y, b.z, a.z, b.y), floats_determinant(a.z, b.x, a.x, b.z),
                    floats_determinant(a.x, b.y, a.y, b.x)};
}
