// Squared distances from points to triangles, and to sets of planes.
#pragma once

#include "base/maths.h"

// A triangle, prepared for many queries. It may have no area.
typedef struct {
    Vec3 origin, u, v; // the corners are origin, origin + u and origin + v
    Vec3 normal;       // u x v
    double uu, uv, vv, normal_squared;
} Facet;

static inline Facet facet_of(Vec3 a, Vec3 b, Vec3 c) {
    Vec3 u = vec3_sub(b, a);
    Vec3 v = vec3_sub(c, a);
    Vec3 normal = vec3_cross(u, v);
    return (Facet){a, u, v, normal, vec3_dot(u, u), vec3_dot(u, v), vec3_dot(v, v), vec3_dot(normal, normal)};
}

// From dot products: of the point's offset with itself and with the segment, and of the segment with itself.
static inline double segment_distance_squared(double pp, double ps, double ss) {
    if (ps <= 0)
        return pp;
    return ps >= ss ? pp - 2 * ps + ss : pp - ps * ps / ss;
}

static inline double facet_distance_squared(const Facet *f, Vec3 point) {
    Vec3 p = vec3_sub(point, f->origin);
    double pu = vec3_dot(p, f->u);
    double pv = vec3_dot(p, f->v);
    double s = f->vv * pu - f->uv * pv;
    double t = f->uu * pv - f->uv * pu;
    if (s >= 0 && t >= 0 && s + t < f->normal_squared && f->normal_squared > 1e-12 * f->uu * f->vv) {
        double height = vec3_dot(p, f->normal);
        return height * height / f->normal_squared;
    }
    double pp = vec3_dot(p, p);
    double to_u = segment_distance_squared(pp, pu, f->uu);
    double to_v = segment_distance_squared(pp, pv, f->vv);
    double to_far = segment_distance_squared(pp - 2 * pu + f->uu, pv - pu - f->uv + f->uu, f->uu - 2 * f->uv + f->vv);
    double nearest = MIN(to_u, to_v);
    return MIN(nearest, to_far);
}

// Garland and Heckbert, "Surface Simplification Using Quadric Error Metrics", 1997.
typedef struct {
    Vec3 squares, products; // of the normal: xx, yy, zz and xy, yz, zx
    Vec3 linear;
    double constant, weight;
} Quadric;

static inline void quadric_add(Quadric *sum, const Quadric *q) {
    *sum = (Quadric){vec3_add(sum->squares, q->squares), vec3_add(sum->products, q->products),
                     vec3_add(sum->linear, q->linear), sum->constant + q->constant, sum->weight + q->weight};
}

// The plane through `point`, weighted by the length of `n`.
static inline Quadric quadric_of_plane(Vec3 n, Vec3 point) {
    double weight = vec3_length(n);
    Vec3 unit = weight > 0 ? vec3_scale(n, 1 / weight) : n;
    double offset = -vec3_dot(unit, point);
    return (Quadric){{n.x * unit.x, n.y * unit.y, n.z * unit.z},
                     {n.x * unit.y, n.y * unit.z, n.z * unit.x},
                     vec3_scale(n, offset),
                     weight * offset * offset,
                     weight};
}

// The weighted sum of the squared distances to its planes.
static inline double quadric_sum(const Quadric *q, Vec3 p) {
    double sum = vec3_dot(q->squares, (Vec3){p.x * p.x, p.y * p.y, p.z * p.z}) +
                 2 * (vec3_dot(q->products, (Vec3){p.x * p.y, p.y * p.z, p.z * p.x}) + vec3_dot(q->linear, p)) +
                 q->constant;
    return fabs(sum);
}
