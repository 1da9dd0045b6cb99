// From the scene's doubles in metres to the device's cells and floats in centimetres.
#pragma once

#include "base/maths.h"
#include "common/shared.h"

#define CM_PER_METRE 100.0

// Drivers differ on denormals, so nothing small enough to lead to one is sent.
static inline float device_float(double x) {
    return fabs(x) < 1e-15 ? 0 : (float)x;
}

static inline vec3 device_vector(Vec3 v) {
    return (vec3){device_float(v.x), device_float(v.y), device_float(v.z)};
}

// With its length in w.
static inline vec4 device_row(Vec3 v) {
    return (vec4){device_float(v.x), device_float(v.y), device_float(v.z), (float)vec3_length(v)};
}

static inline Vec3 in_cm(Vec3 metres) {
    return vec3_scale(metres, CM_PER_METRE);
}

static inline void split_position(Vec3 metres, ivec3 *cell, vec3 *offset) {
    Vec3 cm = in_cm(metres);
    *cell = (ivec3){(int32_t)cm.x, (int32_t)cm.y, (int32_t)cm.z};
    *offset = device_vector(vec3_sub(cm, (Vec3){cell->x, cell->y, cell->z}));
}

static inline uint32_t flag_if(bool condition, uint32_t flag) {
    return condition ? flag : 0;
}

static inline uint32_t groups_for(uint64_t items, uint32_t group_size) {
    return (uint32_t)((items + group_size - 1) / group_size);
}
