// Counts the triangles over each of a grid of samples, as seen from both ends of one axis.
#pragma once

#include "assets/lod/patch.h"

// From one end, in samples.
typedef struct {
    int32_t covered;
    int32_t hits; // of each triangle by itself, summed
    double area;  // what `hits` would be without sampling noise, as far as that is known
} Tally;

// Rows wrap around in `counts`, so that a sparse patch needs no more room than a dense one.
typedef struct {
    const WeldedMesh *welded;
    Vec3 origin, across, up; // from a place to samples
    uint8_t (*counts)[2];
    uint32_t size, stride; // the size is a power of 2
    Tally tallies[2];
} Coverage;

// A triangle on that grid.
typedef struct {
    const Triangle *triangle;
    double x[3], y[3];
    double area; // twice, and negative from the second end
} Outline;

// `pitch` is between samples in a row, and `row_pitch` between rows. Release it with coverage_free().
Coverage coverage_create(const WeldedMesh *welded, Vec3 origin, Vec3 axis, double pitch, double row_pitch,
                         uint32_t samples_on_triangles);
void coverage_free(Coverage *coverage);
void coverage_clear(Coverage *coverage);
// `sign` is 1 to add the triangle, and -1 to take it away again.
void coverage_draw(Coverage *coverage, const Outline *outline, int sign);

static inline Outline outline_of(const Coverage *coverage, const Triangle *triangle) {
    Outline o;
    o.triangle = triangle;
    for (int i = 0; i < 3; i++) {
        Vec3 corner = vec3_sub(widen3(coverage->welded->positions[triangle->vertices[i]]), coverage->origin);
        o.x[i] = vec3_dot(corner, coverage->across);
        o.y[i] = vec3_dot(corner, coverage->up);
    }
    o.area = (o.x[1] - o.x[0]) * (o.y[2] - o.y[0]) - (o.x[2] - o.x[0]) * (o.y[1] - o.y[0]);
    return o;
}
