#include "analysis/explain/heat_map.h"

#include "base/memory.h"
#include "common/pages.h"

#include <string.h>

#define FINEST_CELL 0.125
#define FARTHEST 1e7
// Coarse pages reach kilometres beyond any level, so the map may leave out this share of the cost on each side.
#define LEFT_OUT 0.02
enum { MOST_FOUND = 1 << 16, MOST_ACROSS = 128, MOST_DOUBLINGS = 24 };

typedef struct {
    int32_t at[2];     // x and z
    int32_t doublings; // at least the map's; more for the cost of a coarse page, which is known less exactly
} CellIndex;

struct HeatCell {
    CellIndex key;
    uint64_t value; // picoseconds
};

// Lightness rises steadily, so that the order shows without colour.
const uint32_t heat_colours[HEAT_SHADES + 1] = {0x101218, 0x272248, 0x4e2470, 0x842c78,
                                                0xbc3c63, 0xe86440, 0xf9a83a, 0xfcf0a0};

static double side_of(const HeatMap *heat) {
    return ldexp(FINEST_CELL, heat->doublings);
}

static int32_t index_of(double metres, double side) {
    return (int32_t)floor(fmin(fmax(metres, -FARTHEST), FARTHEST) / side);
}

static void add_to_cell(HeatCell **cells, CellIndex index, uint64_t picoseconds) {
    HeatCell *cell = hmgetp_null(*cells, index);
    if (cell)
        cell->value += picoseconds;
    else
        hmput(*cells, index, picoseconds);
}

static void add_square(HeatMap *heat, Vec3 centre, double side, uint64_t picoseconds) {
    int doublings = heat->doublings;
    while (ldexp(FINEST_CELL, doublings) < side && doublings < MOST_DOUBLINGS)
        doublings++;
    side = ldexp(FINEST_CELL, doublings);
    add_to_cell(&heat->found, (CellIndex){{index_of(centre.x, side), index_of(centre.z, side)}, doublings},
                picoseconds);
}

static Vec3 point_of(const MapEvidence *map, const PageWork *work, uint32_t x, uint32_t y, double depth) {
    double scale = 1 << work->mip_view % MAP_MIPS;
    Vec3 at = {((work->page & 255) * PAGE_SIZE + x + 0.5) * scale, ((work->page >> 8) * PAGE_SIZE + y + 0.5) * scale,
               1};
    return affine_point(&map->to_world, map->perspective ? vec3_scale(at, 1 / depth) : (Vec3){at.x, at.y, depth});
}

// The width of `texels` at this depth.
static double width_of(const MapEvidence *map, const PageWork *work, uint32_t texels, double depth) {
    return vec3_length(map->to_world.axis[0]) * (texels << work->mip_view % MAP_MIPS) / (map->perspective ? depth : 1);
}

bool page_shows_dynamic_casters(const PageWork *work) {
    uint32_t bits = 0;
    for (uint32_t spot = 0; spot < SPOT_COUNT; spot++)
        bits |= work->spots[spot];
    return bits & SPOT_DYNAMIC;
}

void heat_map_add_point(HeatMap *heat, double x, double z, uint64_t picoseconds) {
    add_square(heat, (Vec3){x, 0, z}, 0, picoseconds);
}

void heat_map_add_page(HeatMap *heat, const MapEvidence *map, const PageWork *work, uint64_t picoseconds) {
    uint32_t least = page_shows_dynamic_casters(work) ? SPOT_DYNAMIC : 1, count = 0;
    for (uint32_t spot = 0; spot < SPOT_COUNT; spot++)
        count += work->spots[spot] >= least;
    if (!count) { // an empty page lies at its lamp, or for a sun at the camera's depth
        double depth = map->perspective ? 1 : 0.5;
        add_square(heat, point_of(map, work, PAGE_SIZE / 2, PAGE_SIZE / 2, depth),
                   width_of(map, work, PAGE_SIZE, depth), picoseconds);
    }
    for (uint32_t spot = 0; count && spot < SPOT_COUNT; spot++) {
        if (work->spots[spot] < least)
            continue;
        uint32_t bits = work->spots[spot] & ~SPOT_DYNAMIC, sample = bits % SPOT_COUNT;
        float depth;
        memcpy(&depth, &bits, sizeof depth);
        Vec3 point = point_of(map, work, spot_texel(spot, sample, 0), spot_texel(spot, sample, 2), depth);
        uint32_t texels = least == SPOT_DYNAMIC ? SPOT_STRIDE : PAGE_SIZE / SPOT_SIDE;
        add_square(heat, point, width_of(map, work, texels, depth), picoseconds / count);
    }
}

static void double_cells(HeatMap *heat) {
    HeatCell *merged = NULL;
    heat->doublings++;
    for (size_t i = 0; i < hmlenu(heat->found); i++) {
        CellIndex index = heat->found[i].key;
        if (index.doublings < heat->doublings)
            index = (CellIndex){{index.at[0] >> 1, index.at[1] >> 1}, heat->doublings};
        add_to_cell(&merged, index, heat->found[i].value);
    }
    hmfree(heat->found);
    heat->found = merged;
}

void heat_map_follow_cameras(HeatMap *heat, const Scene *scene) {
    for (int view = 0; view < MAX_VIEWS; view++) {
        const Camera *camera = &scene->cameras[view];
        PathPoint point = {camera->position.x, camera->position.z, heat->was_active[view] && !camera->cut};
        if (camera->active)
            arrput(heat->paths[view], point);
        heat->was_active[view] = camera->active;
    }
    while (hmlenu(heat->found) > MOST_FOUND)
        double_cells(heat);
}

static int compare_along(const void *left, const void *right, void *axis) {
    int32_t a = ((const HeatCell *)left)->key.at[*(int *)axis], b = ((const HeatCell *)right)->key.at[*(int *)axis];
    return (a > b) - (a < b);
}

// In cells, both included; `high` is below `low` if there is nothing.
typedef struct {
    int32_t low, high;
} Reach;

static Reach reach_with(Reach reach, int32_t index) {
    return (Reach){MIN(reach.low, index), MAX(reach.high, index)};
}

static Reach reach_along(const HeatMap *heat, int axis) {
    Reach reach = {INT32_MAX, INT32_MIN};
    size_t count = hmlenu(heat->found);
    HeatCell *cells = NEW_ARRAY(HeatCell, count);
    double whole = 0, before = 0;
    for (size_t i = 0; i < count; i++) {
        cells[i] = heat->found[i];
        cells[i].key.at[axis] =
            index_of(ldexp((cells[i].key.at[axis] + 0.5) * FINEST_CELL, cells[i].key.doublings), side_of(heat));
        whole += (double)cells[i].value;
    }
    qsort_r(cells, count, sizeof *cells, compare_along, &axis);
    for (size_t i = 0; i < count; before += (double)cells[i++].value)
        if (before + (double)cells[i].value > LEFT_OUT * whole && before < (1 - LEFT_OUT) * whole)
            reach = reach_with(reach, cells[i].key.at[axis]);
    free(cells);
    for (int view = 0; view < MAX_VIEWS; view++)
        for (size_t i = 0; i < arrlenu(heat->paths[view]); i++)
            reach = reach_with(reach, index_of(axis ? heat->paths[view][i].z : heat->paths[view][i].x, side_of(heat)));
    return reach;
}

// A point stays if it starts a stretch, or lies half a cell from the last that stayed.
static void thin_paths(HeatMap *heat) {
    for (int view = 0; view < MAX_VIEWS; view++) {
        for (size_t i = 0; i < arrlenu(heat->paths[view]); i++) {
            PathPoint point = heat->paths[view][i];
            if (!point.joined || !heat->path ||
                fmax(fabs(point.x - arrlast(heat->path).x), fabs(point.z - arrlast(heat->path).z)) >=
                    heat->cell_size / 2)
                arrput(heat->path, point);
        }
    }
}

// Narrow strips get some room on both sides, and anything else one cell.
static Reach widened(Reach reach, int32_t longest) {
    int32_t room = MAX((longest / 4 - (reach.high - reach.low)) / 2, 1);
    return (Reach){reach.low - room, reach.high + room};
}

// Evenly over the map's cells that it covers.
static void spread(HeatMap *heat, HeatCell cell, Reach x, Reach z) {
    int shift = cell.key.doublings - heat->doublings;
    int64_t side = INT64_C(1) << shift, first_x = cell.key.at[0] * side, first_z = cell.key.at[1] * side;
    uint64_t share = cell.value >> 2 * shift;
    for (int64_t row = MAX(first_z, z.low); row < first_z + side && row <= z.high; row++) {
        for (int64_t column = MAX(first_x, x.low); column < first_x + side && column <= x.high; column++) {
            heat->cells[(row - z.low) * heat->columns + column - x.low].picoseconds += share;
            cell.value -= share;
        }
    }
    heat->elsewhere.picoseconds += cell.value;
}

static void lay_out(HeatMap *heat, Reach x, Reach z) {
    int32_t longest;
    while ((longest = MAX(x.high - x.low, z.high - z.low)) + 3 > MOST_ACROSS) {
        double_cells(heat);
        x = (Reach){x.low >> 1, x.high >> 1};
        z = (Reach){z.low >> 1, z.high >> 1};
    }
    x = widened(x, longest);
    z = widened(z, longest);
    heat->cell_size = side_of(heat);
    heat->x = x.low * heat->cell_size;
    heat->z = z.low * heat->cell_size;
    heat->columns = (uint32_t)(x.high - x.low + 1);
    heat->rows = (uint32_t)(z.high - z.low + 1);
    heat->cells = NEW_ARRAY(Amount, (size_t)heat->columns * heat->rows);
    for (size_t i = 0; i < hmlenu(heat->found); i++)
        spread(heat, heat->found[i], x, z);
    for (uint32_t i = 0; i < heat->columns * heat->rows; i++)
        heat->most = MAX(heat->most, heat->cells[i].picoseconds);
}

void heat_map_finish(HeatMap *heat, uint64_t total) {
    Reach x = reach_along(heat, 0), z = reach_along(heat, 1);
    if (x.low <= x.high)
        lay_out(heat, x, z);
    thin_paths(heat);
    Part *parts = NULL;
    arrput(parts, (Part){.amount = &heat->elsewhere});
    for (uint32_t i = 0; i < heat->columns * heat->rows; i++)
        arrput(parts, (Part){.amount = &heat->cells[i]});
    round_parts(parts, total);
}

void heat_map_free(HeatMap *heat) {
    hmfree(heat->found);
    for (int view = 0; view < MAX_VIEWS; view++)
        arrfree(heat->paths[view]);
    free(heat->cells);
    arrfree(heat->path);
}

uint32_t heat_shade(uint64_t amount, uint64_t most) {
    uint32_t shade = amount ? HEAT_SHADES : 0;
    for (; shade > 1 && amount <= most / HEAT_SHADE_RATIO; shade--)
        most /= HEAT_SHADE_RATIO;
    return shade;
}

double heat_shade_limit(const HeatMap *heat, uint32_t shade) {
    double limit = shade ? (double)heat->most / PICOSECONDS_PER_COST : 0;
    for (; shade < HEAT_SHADES; shade++)
        limit /= HEAT_SHADE_RATIO;
    return limit;
}

void heat_map_walk_path(const HeatMap *heat, double steps, void (*mark)(void *context, double x, double z),
                        void *context) {
    for (size_t i = 0; i < arrlenu(heat->path); i++) {
        PathPoint to = heat->path[i], from = to.joined && i ? heat->path[i - 1] : to;
        int count = 1 + (int)(fmax(fabs(to.x - from.x), fabs(to.z - from.z)) / heat->cell_size * steps);
        for (int step = 1; step <= count; step++)
            mark(context, (from.x + (to.x - from.x) * step / count - heat->x) / heat->cell_size,
                 (from.z + (to.z - from.z) * step / count - heat->z) / heat->cell_size);
    }
}
