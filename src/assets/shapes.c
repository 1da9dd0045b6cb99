// The built-in shapes. All are one-sided, and the box and the sphere are closed.
#include "assets/mesh.h"

#include "base/memory.h"

enum { SPHERE_SEGMENTS = 64, SPHERE_RINGS = 32 };

typedef struct {
    float *positions;
    uint32_t *indices;
} Outline;

static void add_vertex(Outline *outline, double x, double y, double z) {
    arrput(outline->positions, (float)x);
    arrput(outline->positions, (float)y);
    arrput(outline->positions, (float)z);
}

// A triangle that would have no area, as at a pole, is left out.
static void add_triangle(Outline *outline, uint32_t a, uint32_t b, uint32_t c) {
    if (a == b || b == c || c == a)
        return;
    arrput(outline->indices, a);
    arrput(outline->indices, b);
    arrput(outline->indices, c);
}

static void add_quad(Outline *outline, uint32_t a, uint32_t b, uint32_t c, uint32_t d) {
    add_triangle(outline, a, b, c);
    add_triangle(outline, a, c, d);
}

static void make_box(Outline *outline) {
    static const uint32_t faces[6][4] = {{0, 4, 6, 2}, {1, 3, 7, 5}, {0, 1, 5, 4},
                                         {2, 6, 7, 3}, {0, 2, 3, 1}, {4, 5, 7, 6}};
    for (int corner = 0; corner < 8; corner++)
        add_vertex(outline, corner & 1 ? 0.5 : -0.5, corner & 2 ? 0.5 : -0.5, corner & 4 ? 0.5 : -0.5);
    for (int i = 0; i < 6; i++)
        add_quad(outline, faces[i][0], faces[i][1], faces[i][2], faces[i][3]);
}

static void make_plane(Outline *outline) {
    for (int corner = 0; corner < 4; corner++)
        add_vertex(outline, corner & 1 ? 0.5 : -0.5, 0, corner & 2 ? 0.5 : -0.5);
    add_quad(outline, 0, 2, 3, 1);
}

// Circle 0 is the top pole, and circle SPHERE_RINGS the bottom one.
static uint32_t sphere_vertex(uint32_t circle, uint32_t segment) {
    if (circle == 0)
        return 0;
    return 1 + (circle - 1) * SPHERE_SEGMENTS + (circle == SPHERE_RINGS ? 0 : segment % SPHERE_SEGMENTS);
}

static void make_sphere(Outline *outline) {
    add_vertex(outline, 0, 0.5, 0);
    for (int circle = 1; circle < SPHERE_RINGS; circle++) {
        double polar = PI * circle / SPHERE_RINGS;
        double radius = 0.5 * exact_sin(polar);
        for (int segment = 0; segment < SPHERE_SEGMENTS; segment++) {
            double azimuth = 2 * PI * segment / SPHERE_SEGMENTS;
            add_vertex(outline, radius * exact_sin(azimuth), 0.5 * exact_cos(polar), radius * exact_cos(azimuth));
        }
    }
    add_vertex(outline, 0, -0.5, 0);
    for (uint32_t ring = 0; ring < SPHERE_RINGS; ring++)
        for (uint32_t segment = 0; segment < SPHERE_SEGMENTS; segment++)
            add_quad(outline, sphere_vertex(ring, segment), sphere_vertex(ring + 1, segment),
                     sphere_vertex(ring + 1, segment + 1), sphere_vertex(ring, segment + 1));
}

Mesh *mesh_from_shape(Shape shape) {
    static void (*const makers[])(Outline *) = {
        [SHAPE_BOX] = make_box, [SHAPE_PLANE] = make_plane, [SHAPE_SPHERE] = make_sphere};
    Outline outline = {0};
    makers[shape](&outline);
    Error unused;
    Mesh *mesh = mesh_from_arrays(outline.positions, arrlenu(outline.positions) / 3, outline.indices,
                                  arrlenu(outline.indices) / 3, false, &unused);
    arrfree(outline.positions);
    arrfree(outline.indices);
    return mesh;
}
