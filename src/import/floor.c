#include "import/floor.h"

#include "base/memory.h"

#include <string.h>

// In metres.
#define BODY_HEIGHT 1.8F
#define BODY_RADIUS 0.2F
#define STEP_HEIGHT 0.4F
#define LAYER_HEIGHT 0.05F
#define FINEST_CELL 0.1
#define COARSEST_CELL 0.2 // any coarser, and doors close
#define MAX_WIDTH 300.0
#define MIN_WIDTH 40.0
#define MIN_AREA 2.0

#define MIN_FLOOR_NORMAL 0.7 // a slope of 45 degrees
#define ENCLOSED_WEIGHT 0.02

enum { USUAL_COLUMNS = 1024, MAX_TRIANGLES = 50000000 };

static bool overlaps(Box a, Box b) {
    return a.min.x <= b.max.x && b.min.x <= a.max.x && a.min.y <= b.max.y && b.min.y <= a.max.y && a.min.z <= b.max.z &&
           b.min.z <= a.max.z;
}

static bool is_obstacle(const Placement *placement, Box region) {
    return !placement->is_sky && !placement->is_hidden && overlaps(placement->bounds, region);
}

static void narrow(double *min, double *max, double middle, double width) {
    if (*max - *min <= width)
        return;
    *min = CLAMP(middle - width / 2, *min, *max - width);
    *max = *min + width;
}

// The level with some of the ground around it; of a vast or dense one, what lies about its heart.
static Box choose_region(const Survey *survey) {
    double margin = MAX(5, box_width(survey->focus) / 10);
    Box region = survey->bounds;
    region.min = (Vec3){MAX(region.min.x, survey->focus.min.x - margin), region.min.y - 1,
                        MAX(region.min.z, survey->focus.min.z - margin)};
    region.max.x = MIN(region.max.x, survey->focus.max.x + margin);
    region.max.z = MIN(region.max.z, survey->focus.max.z + margin);
    narrow(&region.min.y, &region.max.y, survey->heart.y, MAX_VOXEL_LAYERS * LAYER_HEIGHT);
    for (double width = MAX_WIDTH;; width /= 2) {
        narrow(&region.min.x, &region.max.x, survey->heart.x, width);
        narrow(&region.min.z, &region.max.z, survey->heart.z, width);
        uint64_t triangles = 0;
        for (size_t i = 0; i < arrlenu(survey->placements); i++)
            if (is_obstacle(&survey->placements[i], region))
                triangles += survey->placements[i].mesh->triangle_count;
        if (triangles <= MAX_TRIANGLES || width <= MIN_WIDTH)
            return region;
    }
}

// A two-sided surface that faces down is mostly the underside of something, but may be a ground wound backwards.
static void add_placement(Voxels *voxels, const Placement *placement, Vec3 origin) {
    const Mesh *mesh = placement->mesh;
    double winding = affine_determinant(&placement->transform) < 0 ? -1 : 1;
    for (size_t triangle = 0; triangle < mesh->triangle_count; triangle++) {
        Vec3 at[3];
        float corners[9];
        for (size_t i = 0; i < 3; i++) {
            at[i] = vec3_sub(placed_vertex(placement, mesh->indices[3 * triangle + i]), origin);
            corners[3 * i] = (float)at[i].x;
            corners[3 * i + 1] = (float)at[i].y;
            corners[3 * i + 2] = (float)at[i].z;
        }
        Vec3 normal = vec3_scale(vec3_cross(vec3_sub(at[1], at[0]), vec3_sub(at[2], at[0])), winding);
        double up = mesh->materials[mesh->triangle_materials[triangle]].two_sided ? fabs(normal.y) : normal.y;
        voxels_add_triangle(voxels, corners, !placement->is_water && up > MIN_FLOOR_NORMAL * vec3_length(normal),
                            normal.y < 0);
    }
}

static void find_all_cells(Floor *floor, const Survey *survey) {
    Box region = choose_region(survey);
    floor->origin = region.min;
    floor->is_cropped = box_width(region) < box_width(survey->focus) - 1;
    floor->cell_width = (float)CLAMP(box_width(region) / USUAL_COLUMNS, FINEST_CELL, COARSEST_CELL);
    Vec3 columns = vec3_scale(vec3_sub(region.max, region.min), 1 / floor->cell_width);
    Voxels *voxels = voxels_create((VoxelLayout){{(int)columns.x + 1, (int)columns.z + 1},
                                                 (float)floor->cell_width,
                                                 LAYER_HEIGHT,
                                                 BODY_HEIGHT,
                                                 BODY_RADIUS,
                                                 STEP_HEIGHT});
    for (size_t i = 0; i < arrlenu(survey->placements); i++)
        if (is_obstacle(&survey->placements[i], region))
            add_placement(voxels, &survey->placements[i], region.min);
    floor->cells = voxels_into_floor(voxels, &floor->count);
}

// The ground may reach past the sky, which would hide the level from there.
static void cut_off_beyond_sky(Floor *floor, const Placement *sky) {
    for (uint32_t cell = 0; cell < floor->count; cell++)
        if (!sky_surrounds(sky, vec3_add(floor_point(floor, cell), (Vec3){0, BODY_HEIGHT, 0})))
            memset(floor->cells[cell].neighbours, 0xFF, sizeof floor->cells[cell].neighbours); // NO_CELL
}

// Recast too may link two cells one way only, where floors lie close above each other.
static void drop_one_way_links(Floor *floor) {
    for (uint32_t cell = 0; cell < floor->count; cell++) {
        for (int direction = 0; direction < 4; direction++) {
            uint32_t *other = &floor->cells[cell].neighbours[direction];
            if (*other != NO_CELL && floor->cells[*other].neighbours[direction ^ 2] != cell)
                *other = NO_CELL;
        }
    }
}

// A connected part of the floor.
typedef struct {
    double area, weighted_area;
    double votes; // of the level's detail that stands on it
} Island;

static double weight_of(const FloorCell *cell) {
    return cell->is_enclosed ? ENCLOSED_WEIGHT : 1;
}

// `labels` gets each cell's island, from 1.
static Island *find_islands(const Floor *floor, uint32_t *labels) {
    Island *islands = NULL;
    arrput(islands, (Island){0});
    uint32_t *pending = NULL;
    double cell_area = floor->cell_width * floor->cell_width;
    for (uint32_t first = 0; first < floor->count; first++) {
        if (labels[first])
            continue;
        Island island = {0};
        labels[first] = (uint32_t)arrlenu(islands);
        for (arrput(pending, first); arrlenu(pending) > 0;) {
            const FloorCell *cell = &floor->cells[arrpop(pending)];
            island.area += cell_area;
            island.weighted_area += cell_area * weight_of(cell);
            for (const uint32_t *other = cell->neighbours; other < cell->neighbours + 4; other++) {
                if (*other != NO_CELL && !labels[*other]) {
                    labels[*other] = labels[first];
                    arrput(pending, *other);
                }
            }
        }
        arrput(islands, island);
    }
    arrfree(pending);
    return islands;
}

// The highest cell that is at least a step below the point, or NO_CELL.
static uint32_t cell_below(const Floor *floor, Vec3 point) {
    Vec3 at = vec3_sub(point, floor->origin);
    double x = round(at.x / floor->cell_width - 0.5), z = round(at.z / floor->cell_width - 0.5);
    uint32_t low = 0;
    for (uint32_t high = floor->count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        const FloorCell *cell = &floor->cells[middle];
        if (cell->z != z ? cell->z < z : cell->x != x ? cell->x < x : cell->height < at.y - STEP_HEIGHT)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && floor->cells[low - 1].x == x && floor->cells[low - 1].z == z ? low - 1 : NO_CELL;
}

// Each sample of the level's triangles votes for the floor below and beside it. A roof has little above it.
static uint32_t choose_island(const Floor *floor, const Survey *survey, const uint32_t *labels, Island *islands) {
    static const Vec3 beside[] = {{0, 0, 0}, {1, 0, 0}, {-1, 0, 0}, {0, 0, 1}, {0, 0, -1}};
    for (size_t i = 0; i < arrlenu(survey->samples); i++) {
        for (size_t side = 0; side < COUNT_OF(beside); side++) {
            uint32_t cell = cell_below(floor, vec3_add(survey->samples[i], beside[side]));
            if (cell != NO_CELL)
                islands[labels[cell]].votes += weight_of(&floor->cells[cell]);
        }
    }
    uint32_t best = 0;
    double best_score = 0;
    for (uint32_t i = 1; i < arrlenu(islands); i++) {
        double score = (islands[i].votes + 0.01) * sqrt(islands[i].weighted_area);
        if (islands[i].area >= MIN_AREA && score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

// The labels become the cells' new numbers.
static void keep_island(Floor *floor, uint32_t *labels, uint32_t island) {
    uint32_t kept = 0;
    for (uint32_t cell = 0; cell < floor->count; cell++) {
        labels[cell] = labels[cell] == island ? kept++ : NO_CELL;
        if (labels[cell] != NO_CELL)
            floor->cells[labels[cell]] = floor->cells[cell];
    }
    floor->count = kept;
    for (FloorCell *cell = floor->cells; cell < floor->cells + kept; cell++)
        for (uint32_t *other = cell->neighbours; other < cell->neighbours + 4; other++)
            *other = *other == NO_CELL ? NO_CELL : labels[*other];
}

bool floor_find(Floor *floor, const Survey *survey) {
    find_all_cells(floor, survey);
    if (!floor->cells)
        return false;
    for (const Placement *sky = survey->placements; sky < arrend(survey->placements); sky++)
        if (sky->is_sky && sky_surrounds(sky, survey->heart))
            cut_off_beyond_sky(floor, sky);
    drop_one_way_links(floor);
    uint32_t *labels = NEW_ARRAY(uint32_t, floor->count);
    Island *islands = find_islands(floor, labels);
    keep_island(floor, labels, choose_island(floor, survey, labels, islands));
    arrfree(islands);
    free(labels);
    return floor->count > 0;
}

void floor_free(Floor *floor) {
    free(floor->cells);
}
