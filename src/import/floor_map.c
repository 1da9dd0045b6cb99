#include "import/floor_map.h"

#include "base/memory.h"

#define NO_FLOOR ((Floor){.height = NAN})

// Where the vertical line through a grid point meets a triangle.
typedef struct {
    uint32_t cell;
    bool faces_up, two_sided;
    double height;
} Crossing;

typedef struct {
    int first_x, last_x, first_z, last_z;
} CellRange;

// Grid points come out at whole numbers.
static Vec3 to_grid(Box area, Vec3 point) {
    return (Vec3){(point.x - area.min.x) / (area.max.x - area.min.x) * FLOOR_MAP_SIDE - 0.5, point.y,
                  (point.z - area.min.z) / (area.max.z - area.min.z) * FLOOR_MAP_SIDE - 0.5};
}

static int clamp_to_grid(double coordinate, int low, int high) {
    return (int)CLAMP(coordinate, low, high);
}

static CellRange cells_within(Box box) {
    const int side = FLOOR_MAP_SIDE;
    return (CellRange){clamp_to_grid(ceil(box.min.x), 0, side), clamp_to_grid(floor(box.max.x), -1, side - 1),
                       clamp_to_grid(ceil(box.min.z), 0, side), clamp_to_grid(floor(box.max.z), -1, side - 1)};
}

// Twice the area seen from above; positive when counter-clockwise.
static double area_from_above(Vec3 a, Vec3 b, Vec3 c) {
    return vec3_cross(vec3_sub(b, a), vec3_sub(c, a)).y;
}

static void cross_triangle(const Vec3 corners[3], bool two_sided, bool mirrored, Crossing **crossings) {
    CellRange range =
        cells_within(box_with_point(box_with_point((Box){corners[0], corners[0]}, corners[1]), corners[2]));
    double area = area_from_above(corners[0], corners[1], corners[2]);
    for (int z = range.first_z; z <= range.last_z && area != 0; z++) {
        for (int x = range.first_x; x <= range.last_x; x++) {
            Crossing crossing = {(uint32_t)(z * FLOOR_MAP_SIDE + x), (area > 0) != mirrored, two_sided, 0};
            bool inside = true;
            for (int i = 0; i < 3; i++) {
                double weight = area_from_above((Vec3){x, 0, z}, corners[(i + 1) % 3], corners[(i + 2) % 3]) / area;
                inside &= weight >= 0;
                crossing.height += weight * corners[i].y;
            }
            if (inside)
                arrput(*crossings, crossing);
        }
    }
}

static void cross_placement(const Placement *placement, Box area, Crossing **crossings) {
    CellRange range = cells_within((Box){to_grid(area, placement->bounds.min), to_grid(area, placement->bounds.max)});
    if (placement->is_sky || range.first_x > range.last_x || range.first_z > range.last_z)
        return;
    const Mesh *mesh = placement->mesh;
    Vec3 *vertices = NEW_ARRAY(Vec3, mesh->vertex_count);
    for (uint32_t vertex = 0; vertex < mesh->vertex_count; vertex++)
        vertices[vertex] = to_grid(area, placed_vertex(placement, vertex));
    bool mirrored = affine_determinant(&placement->transform) < 0;
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        const uint32_t *corner = &mesh->indices[3 * triangle];
        cross_triangle((Vec3[]){vertices[corner[0]], vertices[corner[1]], vertices[corner[2]]},
                       mesh->materials[mesh->triangle_materials[triangle]].two_sided, mirrored, crossings);
    }
    free(vertices);
}

static int compare_crossings(const void *first, const void *second) {
    const Crossing *a = first;
    const Crossing *b = second;
    if (a->cell != b->cell)
        return a->cell < b->cell ? -1 : 1;
    if (a->height != b->height)
        return a->height < b->height ? -1 : 1;
    return b->faces_up - a->faces_up; // a floor, then the underside of what stands on it
}

static void find_floors(FloorMap *map, const Crossing *crossings, double headroom, bool facing_up) {
    for (size_t i = 0; i < arrlenu(crossings); i++) {
        const Crossing *here = &crossings[i];
        const Crossing *above = i + 1 < arrlenu(crossings) && here[1].cell == here->cell ? &here[1] : NULL;
        // Under a surface that faces up, one is inside something.
        bool is_open = !above || (!above->faces_up && above->height - here->height >= headroom);
        if ((facing_up ? here->faces_up : here->two_sided) && is_open && isnan(map->floors[here->cell].height))
            map->floors[here->cell] = (Floor){here->height, .is_covered = above != NULL};
    }
}

// Such as the inside-out hull that gives a cartoon model its outline, and lies just above every real floor.
static void fill_with_topmost(FloorMap *map, const Crossing *crossings) {
    for (size_t i = arrlenu(crossings); i-- > 0;)
        if (isnan(map->floors[crossings[i].cell].height))
            map->floors[crossings[i].cell] = (Floor){.height = crossings[i].height};
}

void floor_map_build(FloorMap *map, const Survey *survey, Box area, double headroom) {
    map->area = area;
    for (size_t cell = 0; cell < COUNT_OF(map->floors); cell++)
        map->floors[cell] = NO_FLOOR;
    Crossing *crossings = NULL;
    for (size_t i = 0; i < arrlenu(survey->placements); i++)
        cross_placement(&survey->placements[i], area, &crossings);
    size_t count = arrlenu(crossings);
    if (count > 0)
        qsort(crossings, count, sizeof *crossings, compare_crossings);
    // A two-sided surface that faces down is mostly the underside of something, but may be a ground wound backwards.
    find_floors(map, crossings, headroom, true);
    find_floors(map, crossings, headroom, false);
    fill_with_topmost(map, crossings);
    arrfree(crossings);
}

Floor floor_map_at(const FloorMap *map, double x, double z) {
    if (x < map->area.min.x || x > map->area.max.x || z < map->area.min.z || z > map->area.max.z)
        return NO_FLOOR;
    Vec3 point = to_grid(map->area, (Vec3){x, 0, z});
    const int last = FLOOR_MAP_SIDE - 1;
    return map
        ->floors[clamp_to_grid(round(point.z), 0, last) * FLOOR_MAP_SIDE + clamp_to_grid(round(point.x), 0, last)];
}
