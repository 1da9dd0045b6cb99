#include "assets/lod/coverage.h"

#include "base/memory.h"

// Cells for each sample on a triangle, so that rows seldom wrap onto each other.
enum { ROOM = 8 };
// Spreads the rows' starts evenly, however many there are.
#define GOLDEN_SECTION 0.6180339887

Coverage coverage_create(const WeldedMesh *welded, Vec3 origin, Vec3 axis, double pitch, double row_pitch,
                         uint32_t samples_on_triangles) {
    // Askew, so that rows of slats do not fall between rows of samples.
    Vec3 across = vec3_normalize(vec3_cross(axis, (Vec3){0.53, 0.31, -0.79}));
    Coverage coverage = {welded, origin, vec3_scale(across, 1 / pitch),
                         vec3_scale(vec3_cross(axis, across), 1 / row_pitch), .size = 1};
    while (coverage.size < ROOM * samples_on_triangles)
        coverage.size *= 2;
    coverage.stride = (uint32_t)(coverage.size * GOLDEN_SECTION) | 1;
    coverage.counts = allocate_zeroed(coverage.size, sizeof *coverage.counts);
    return coverage;
}

void coverage_free(Coverage *coverage) {
    free(coverage->counts);
}

void coverage_clear(Coverage *coverage) {
    memset(coverage->counts, 0, coverage->size * sizeof *coverage->counts);
    memset(coverage->tallies, 0, sizeof coverage->tallies);
}

static uint32_t mask_texel(double coordinate, uint32_t size, WrapMode wrap) {
    if (wrap == WRAP_REPEAT)
        coordinate -= floor(coordinate);
    if (wrap == WRAP_MIRROR)
        coordinate = 1 - fabs(coordinate - 2 * floor(coordinate / 2) - 1);
    coordinate *= size;
    return coordinate > 0 ? (uint32_t)MIN(coordinate, size - 1) : 0;
}

static bool mask_passes(const Mesh *mesh, const Outline *o, int x, int y) {
    double second = ((x - o->x[0]) * (o->y[2] - o->y[0]) - (o->x[2] - o->x[0]) * (y - o->y[0])) / o->area;
    double third = ((o->x[1] - o->x[0]) * (y - o->y[0]) - (x - o->x[0]) * (o->y[1] - o->y[0])) / o->area;
    const uint32_t *vertices = o->triangle->vertices;
    vec2 a = mesh->uvs[vertices[0]], b = mesh->uvs[vertices[1]], c = mesh->uvs[vertices[2]];
    const Material *material = &mesh->materials[o->triangle->material];
    size_t column =
        mask_texel(a.x + second * (b.x - a.x) + third * (c.x - a.x), material->mask_width, material->wrap_u);
    size_t row = mask_texel(a.y + second * (b.y - a.y) + third * (c.y - a.y), material->mask_height, material->wrap_v);
    size_t texel = row * material->mask_width + column;
    if (!material->graded)
        return material->mask_bits[texel / 32] >> texel % 32 & 1;
    double alpha = (1 - second - third) * mesh->alphas[vertices[0]] + second * mesh->alphas[vertices[1]] +
                   third * mesh->alphas[vertices[2]];
    return (material->mask_bits[texel / 4] >> texel % 4 * 8 & 255) * alpha >= 255;
}

// One triangle on its way into the counts.
typedef struct {
    const Coverage *coverage;
    const Outline *outline;
    bool masked;
    int signs[2]; // 0 for an end that sees only its back
    int32_t covered[2], hits;
} Stroke;

// Counts wrap around, so taking a triangle away always undoes adding it.
static inline void draw_row(Stroke *stroke, int y, int first, int end) {
    const Coverage *coverage = stroke->coverage;
    for (int x = first; x < end; x++) {
        if (stroke->masked && !mask_passes(coverage->welded->mesh, stroke->outline, x, y))
            continue;
        stroke->hits++;
        uint8_t *counts = coverage->counts[((uint32_t)y * coverage->stride + (uint32_t)x) & (coverage->size - 1)];
        for (int side = 0; side < 2; side++) {
            uint8_t before = counts[side];
            uint8_t after = (uint8_t)(before + stroke->signs[side]);
            counts[side] = after;
            stroke->covered[side] += (after != 0) - (before != 0);
        }
    }
}

static int next_sample(double coordinate) {
    int whole = (int)coordinate;
    return whole + (coordinate > whole);
}

// An edge is always followed from its lower end, so the triangles on its two sides agree about each sample.
static inline void draw_rows(Stroke *stroke) {
    const double *x = stroke->outline->x;
    const double *y = stroke->outline->y;
    int rows[] = {next_sample(y[0]), next_sample(y[1]), next_sample(y[2])};
    if (rows[0] == rows[1] && rows[1] == rows[2])
        return;
    // The corners by rising y, for each outcome of three comparisons. Two outcomes cannot occur.
    static const int orders[8][3] = {{0, 1, 2}, {1, 0, 2}, {0, 1, 2}, {1, 2, 0},
                                     {0, 2, 1}, {0, 1, 2}, {2, 0, 1}, {2, 1, 0}};
    const int *order = orders[(y[1] < y[0]) + 2 * (y[2] < y[0]) + 4 * (y[2] < y[1])];
    int low = order[0], middle = order[1], high = order[2];
    double long_slope = (x[high] - x[low]) / (y[high] - y[low]);
    // That of an edge which crosses no row may be no number, and is not used.
    double slopes[] = {(x[middle] - x[low]) / (y[middle] - y[low]), (x[high] - x[middle]) / (y[high] - y[middle])};
    int starts[] = {low, middle};
    for (int row = rows[low]; row < rows[high]; row++) {
        int half = row >= rows[middle];
        int a = next_sample(x[low] + (row - y[low]) * long_slope);
        int b = next_sample(x[starts[half]] + (row - y[starts[half]]) * slopes[half]);
        draw_row(stroke, row, MIN(a, b), MAX(a, b));
    }
}

void coverage_draw(Coverage *coverage, const Outline *outline, int sign) {
    const Material *material = &coverage->welded->mesh->materials[outline->triangle->material];
    if (outline->area == 0 || material->glass)
        return;
    Stroke stroke = {coverage, outline, material->mask_bits != NULL,
                     .signs = {sign * (material->two_sided | (outline->area > 0)),
                               sign * (material->two_sided | (outline->area < 0))}};
    draw_rows(&stroke);
    for (int side = 0; side < 2; side++) {
        coverage->tallies[side].covered += stroke.covered[side];
        coverage->tallies[side].hits += stroke.signs[side] * stroke.hits;
        coverage->tallies[side].area += stroke.signs[side] * (stroke.masked ? stroke.hits : fabs(outline->area) / 2);
    }
}
