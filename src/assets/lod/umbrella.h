// Triangles that share a corner, prepared for finding the nearest to many points, four triangles at a time.
#pragma once

#include "assets/lod/lanes.h"

#include <string.h>

// A power of 2.
#define MAX_RIBS 256

typedef struct {
    Points u, v;       // from the apex to the other corners
    Points normal;     // u x v
    Points to_s, to_t; // dot products with these give a point's coordinates along u and v
    Floats to_height;  // 1 / |normal|^2
    Floats most_sum;   // of those coordinates: 1, or -1 for a triangle without area
} Panel;

// The lanes after the last triangle repeat it.
typedef struct {
    vec3 apex;
    uint32_t panel_count;
    Panel panels[MAX_RIBS / LANES];
} Umbrella;

typedef struct {
    float distance; // squared
    uint32_t rib;   // panel * LANES + lane
} NearestRib;

static inline void umbrella_add(Umbrella *umbrella, Points second, Points third) {
    Panel *panel = &umbrella->panels[umbrella->panel_count++];
    Points u = panel->u = points_sub(second, points_of(umbrella->apex));
    Points v = panel->v = points_sub(third, points_of(umbrella->apex));
    Points normal = panel->normal = points_exact_cross(u, v);
    Floats squared = points_dot(normal, normal);
    Ints has_area = squared > 1e-10F * points_dot(u, u) * points_dot(v, v) + 1e-36F;
    panel->to_height = 1 / floats_choose(has_area, squared, floats_of(INFINITY));
    panel->to_s = points_scale(points_cross(v, normal), panel->to_height);
    panel->to_t = points_scale(points_cross(normal, u), panel->to_height);
    panel->most_sum = floats_choose(has_area, floats_of(1), floats_of(-1));
}

// Returns where the point is straight over the triangle, and there gives its distance.
static inline Ints over_faces(const Panel *panel, Points p, Floats *distances) {
    Floats s = points_dot(p, panel->to_s);
    Floats t = points_dot(p, panel->to_t);
    Floats height = points_dot(p, panel->normal);
    *distances = height * panel->to_height * height;
    return (s >= 0) & (t >= 0) & (s + t <= panel->most_sum);
}

static inline Floats segment_distances(Points p, Points segment) {
    Floats along = points_dot(p, segment) / (points_dot(segment, segment) + 1e-36F);
    along = floats_min((Floats)((along > 0) & (Ints)along), floats_of(1));
    Points away = points_sub(p, points_scale(segment, along));
    return points_dot(away, away);
}

static inline Floats edge_distances(const Panel *panel, Points p) {
    Floats to_far = segment_distances(points_sub(p, panel->u), points_sub(panel->v, panel->u));
    return floats_min(floats_min(segment_distances(p, panel->u), segment_distances(p, panel->v)), to_far);
}

// Distances order as their bits do, and the last bits can hold the rib.
static inline int32_t least_key(int32_t least, Floats distances, uint32_t panel) {
    Ints keys = ((Ints)distances & -MAX_RIBS) | ((Ints){0, 1, 2, 3} + (int32_t)(panel * LANES));
    int32_t low = MIN(keys[0], keys[1]);
    int32_t high = MIN(keys[2], keys[3]);
    low = MIN(low, high);
    return MIN(least, low);
}

static inline NearestRib rib_of_key(int32_t key) {
    NearestRib nearest = {INFINITY, (uint32_t)key % MAX_RIBS};
    int32_t bits = MIN(key | (MAX_RIBS - 1), 0x7f800000); // rounded up, as far as infinity
    memcpy(&nearest.distance, &bits, sizeof bits);
    return nearest;
}

// The quick answer for most points: one of the first triangles that they are straight over and near to, or NONE.
static inline __attribute__((always_inline)) uint32_t umbrella_face_within(const Umbrella *umbrella, vec3 point,
                                                                           float enough) {
    Points p = points_sub(points_of(point), points_of(umbrella->apex));
    uint32_t ribs = 0;
    for (uint32_t i = 0; i < MIN(umbrella->panel_count, 32 / LANES); i++) {
        Floats distances;
        Ints over = over_faces(&umbrella->panels[i], p, &distances);
        ribs |= lane_bits(over & (distances <= enough)) << i * LANES;
    }
    return ribs ? (uint32_t)__builtin_ctz(ribs) : NONE;
}

static inline NearestRib umbrella_nearest(const Umbrella *umbrella, vec3 point) {
    Points p = points_sub(points_of(point), points_of(umbrella->apex));
    int32_t key = INT32_MAX;
    for (uint32_t i = 0; i < umbrella->panel_count; i++) {
        Floats distances;
        Ints over = over_faces(&umbrella->panels[i], p, &distances);
        key = least_key(key, floats_choose(over, distances, edge_distances(&umbrella->panels[i], p)), i);
    }
    return rib_of_key(key);
}
