#include "import/survey.h"

#include "base/memory.h"
#include "trace/limits.h"

#include <assert.h>
#include <string.h>

#define DOME_TOLERANCE 0.1 // of its radius, since it is made of flat faces
// In metres.
#define LARGEST_LEVEL 50000.0
#define SMALLEST_LEVEL 0.9
#define TALLEST_BULK 80.0 // of the heights that hold most of a level's triangles
#define MINIATURE_TRIANGLE 0.05
#define MINIATURE_HEIGHT 1.5
#define MINIATURE_WIDTH 20.0

enum {
    SAMPLES = 4096,
    MAX_BACKDROPS = 8,     // only the largest few instances can be a sky or a far ground
    DWARFING_RATIO = 4,    // of a backdrop's width to that of what stands before it
    FLATNESS_RATIO = 8,    // of a ground's width to its height
    MIN_DOME_VERTICES = 12 // fewer lie on an ellipsoid by chance
};

double box_width(Box box) {
    return MAX(box.max.x - box.min.x, box.max.z - box.min.z);
}

static double box_height(Box box) {
    return box.max.y - box.min.y;
}

Vec3 placed_vertex(const Placement *placement, uint32_t vertex) {
    vec3 position = placement->mesh->positions[vertex];
    return affine_point(&placement->transform, (Vec3){position.x, position.y, position.z});
}

// A turned box is too large for the shape tests.
static Box tight_bounds(const Placement *placement) {
    Box bounds = BOX_EMPTY;
    for (uint32_t vertex = 0; vertex < placement->mesh->vertex_count; vertex++)
        bounds = box_with_point(bounds, placed_vertex(placement, vertex));
    return bounds;
}

static int compare_widths(const void *first, const void *second) {
    const Placement *a = first;
    const Placement *b = second;
    double difference = box_width(b->bounds) - box_width(a->bounds);
    return difference != 0 ? (difference > 0) - (difference < 0) : (a->number > b->number) - (a->number < b->number);
}

void survey_add(Survey *survey, Placement placement) {
    if (placement.mesh->triangle_count == 0)
        return;
    placement.bounds = box_transformed(placement.mesh->bounds, &placement.transform);
    arrput(survey->placements, placement);
    survey->triangles += placement.mesh->triangle_count;
}

static bool place_node(Survey *survey, Gltf *gltf, uint32_t index, double scale, Error *error) {
    const GltfNode *node = &gltf->nodes[index];
    if (node->instance_count == 0)
        return true;
    if (!survey->meshes[node->mesh] && !(survey->meshes[node->mesh] = gltf_mesh(gltf, node->mesh, error)))
        return false;
    if (arrlenu(survey->placements) + node->instance_count > MAX_INSTANCES)
        return fail_input(error, "the scene has more than %d instances", MAX_INSTANCES);
    const Mesh *mesh = survey->meshes[node->mesh];
    Affine scaling = affine_from_parts((Vec3){0}, (Quat){.w = 1}, (Vec3){scale, scale, scale});
    for (uint32_t copy = 0; copy < node->instance_count; copy++) {
        Affine unscaled = gltf_instance_transform(node, &node->world, copy);
        survey_add(survey, (Placement){index, node->name, gltf_mesh_name(gltf, node->mesh), mesh,
                                       affine_multiply(&scaling, &unscaled), .is_hidden = !node->switches.shown});
    }
    return true;
}

// Whether nine in ten vertices lie on the ellipsoid with this centre that touches the box's top and sides.
static bool lies_on_ellipsoid(const Placement *placement, double center_height) {
    Vec3 center = box_center(placement->bounds);
    Vec3 radii = box_extent(placement->bounds);
    center.y = center_height;
    radii.y = placement->bounds.max.y - center_height;
    uint64_t near = 0;
    for (uint32_t vertex = 0; vertex < placement->mesh->vertex_count; vertex++) {
        Vec3 offset = vec3_sub(placed_vertex(placement, vertex), center);
        near +=
            fabs(vec3_length((Vec3){offset.x / radii.x, offset.y / radii.y, offset.z / radii.z}) - 1) < DOME_TOLERANCE;
    }
    return near >= MIN_DOME_VERTICES && near * 10 >= placement->mesh->vertex_count * UINT64_C(9);
}

static bool is_dome(const Placement *placement) {
    Box bounds = placement->bounds;
    return lies_on_ellipsoid(placement, box_center(bounds).y) || lies_on_ellipsoid(placement, bounds.min.y) ||
           lies_on_ellipsoid(placement, bounds.max.y - box_width(bounds) / 2);
}

// A room has its content on its floor; a sky box has it in mid-air.
static bool is_sky_box(const Placement *placement, Box content) {
    bool floats = content.min.y - placement->bounds.min.y > box_height(placement->bounds) / 10;
    return placement->mesh->triangle_count <= 12 && floats &&
           box_width(placement->bounds) >= DWARFING_RATIO * box_width(content);
}

static bool is_flat(Box bounds) {
    return box_width(bounds) > FLATNESS_RATIO * box_height(bounds);
}

static Box bounds_from(const Survey *survey, size_t first, bool with_flat) {
    Box bounds = BOX_EMPTY;
    for (size_t i = first; i < arrlenu(survey->placements); i++)
        if (!survey->placements[i].is_sky && (with_flat || !is_flat(survey->placements[i].bounds)))
            bounds = box_union(bounds, survey->placements[i].bounds);
    return bounds;
}

static bool encloses(Box shell, Box content) {
    return !box_is_empty(content) && shell.min.x < content.min.x && shell.max.x > content.max.x &&
           shell.min.z < content.min.z && shell.max.z > content.max.z && shell.max.y > content.max.y &&
           shell.min.y < content.max.y;
}

// The bounds of the smaller instances that it encloses, flat ones aside. Empty unless those are most of them.
static Box enclosed_majority(const Survey *survey, size_t index) {
    Box enclosed = BOX_EMPTY;
    ptrdiff_t margin = 0;
    for (size_t i = index + 1; i < arrlenu(survey->placements); i++) {
        Box bounds = survey->placements[i].bounds;
        if (is_flat(bounds))
            continue;
        bool inside = encloses(survey->placements[index].bounds, bounds);
        margin += inside ? 1 : -1;
        if (inside)
            enclosed = box_union(enclosed, bounds);
    }
    return margin > 0 ? enclosed : BOX_EMPTY;
}

static bool is_sky(const Survey *survey, size_t index) {
    const Placement *placement = &survey->placements[index];
    bool is_named_so = strcasestr(placement->name, "sky") || strcasestr(placement->mesh_name, "sky");
    // The ground may well reach past the sky.
    Box content = bounds_from(survey, index + 1, false);
    if (box_is_empty(content))
        content = bounds_from(survey, index + 1, true);
    if (encloses(placement->bounds, content))
        return is_named_so || is_dome(placement) || is_sky_box(placement, content);
    // So may a far mountain or a stray prop, but then it takes two signs.
    content = enclosed_majority(survey, index);
    return !box_is_empty(content) && is_dome(placement) &&
           (is_named_so || box_width(placement->bounds) >= DWARFING_RATIO * box_width(content));
}

bool sky_surrounds(const Placement *sky, Vec3 point) {
    Vec3 radii = box_extent(sky->bounds);
    // A half dome's centre is at its foot.
    Vec3 center = box_center(sky->bounds);
    center.y = MAX(sky->bounds.min.y, sky->bounds.max.y - box_width(sky->bounds) / 2);
    Vec3 offset = vec3_sub(point, center);
    radii.y = sky->bounds.max.y - center.y;
    return vec3_length((Vec3){offset.x / radii.x, offset.y / radii.y, offset.z / radii.z}) < 1 - DOME_TOLERANCE;
}

static Box find_focus(const Survey *survey) {
    Box focus = survey->bounds;
    for (size_t i = 0; i < MIN(arrlenu(survey->placements), MAX_BACKDROPS); i++) {
        const Placement *placement = &survey->placements[i];
        Box rest = bounds_from(survey, i + 1, true);
        if (box_is_empty(rest) || !(placement->is_sky || is_flat(placement->bounds)))
            break;
        if (!placement->is_sky && box_width(placement->bounds) > DWARFING_RATIO * box_width(rest))
            focus = rest;
    }
    return focus;
}

static int compare_doubles(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Frees the stb_ds array.
static double quantile(double *values, double share) {
    assert(values);
    qsort(values, arrlenu(values), sizeof *values, compare_doubles);
    double result = values[(size_t)(share * (double)arrlenu(values))];
    arrfree(values);
    return result;
}

static void pick_samples(Survey *survey) {
    uint64_t stride = survey->triangles / SAMPLES + 1;
    uint64_t triangle = 0;
    double *sizes = NULL;
    for (const Placement *p = survey->placements; p < arrend(survey->placements); p++) {
        if (p->is_sky)
            continue;
        for (; triangle < p->mesh->triangle_count; triangle += stride) {
            const uint32_t *corners = &p->mesh->indices[3 * triangle];
            Vec3 a = placed_vertex(p, corners[0]), b = placed_vertex(p, corners[1]), c = placed_vertex(p, corners[2]);
            Vec3 normal = vec3_cross(vec3_sub(b, a), vec3_sub(c, a));
            arrput(survey->samples, vec3_scale(vec3_add(vec3_add(a, b), c), 1.0 / 3));
            arrput(sizes, sqrt(vec3_length(normal)));
            survey->upright_samples += fabs(normal.y) < 0.1 * vec3_length(normal);
        }
        triangle -= p->mesh->triangle_count;
    }
    survey->usual_triangle = sizes ? quantile(sizes, 0.5) : 0;
}

// The point that this share of the samples lies below, in each axis.
static Vec3 quantile_of_samples(const Survey *survey, double share) {
    double *xs = NULL, *ys = NULL, *zs = NULL;
    for (size_t i = 0; i <= arrlenu(survey->samples); i++) {
        Vec3 point = i < arrlenu(survey->samples) ? survey->samples[i] : box_center(survey->focus);
        arrput(xs, point.x);
        arrput(ys, point.y);
        arrput(zs, point.z);
    }
    return (Vec3){quantile(xs, share), quantile(ys, share), quantile(zs, share)};
}

// Mountains are high too, but have few walls.
bool survey_looks_too_large(const Survey *survey) {
    double rise = quantile_of_samples(survey, 0.75).y - quantile_of_samples(survey, 0.1).y;
    bool has_walls = survey->upright_samples * 5 > arrlenu(survey->samples);
    return box_width(survey->focus) > LARGEST_LEVEL || (has_walls && rise > TALLEST_BULK);
}

// Like a model railway: finely made, spread out, and too low for a person.
static bool is_miniature(const Survey *survey) {
    double width = box_width(survey->bulk), height = box_height(survey->bulk);
    return survey->usual_triangle < MINIATURE_TRIANGLE && height < MINIATURE_HEIGHT && width < MINIATURE_WIDTH &&
           width > DWARFING_RATIO * height;
}

bool survey_looks_too_small(const Survey *survey) {
    double *sizes = NULL;
    for (size_t i = 0; i < arrlenu(survey->placements); i++)
        arrput(sizes, MAX(box_width(survey->placements[i].bounds), box_height(survey->placements[i].bounds)));
    double usual = quantile(sizes, 0.5), size = MAX(box_width(survey->focus), box_height(survey->focus));
    return size < SMALLEST_LEVEL || (size < 10 * SMALLEST_LEVEL && usual < SMALLEST_LEVEL / 10) || is_miniature(survey);
}

bool survey_model(Survey *survey, Gltf *gltf, double scale, Error *error) {
    for (uint32_t mesh = 0; mesh < gltf->mesh_count; mesh++)
        arrput(survey->meshes, NULL);
    for (uint32_t node = 0; node < gltf->node_count; node++)
        if (!place_node(survey, gltf, node, scale, error))
            return false;
    return survey_finish(survey) || fail_input(error, "the model's default scene has no triangles");
}

bool survey_finish(Survey *survey) {
    size_t count = arrlenu(survey->placements);
    if (count == 0)
        return false;
    qsort(survey->placements, count, sizeof(Placement), compare_widths);
    for (size_t i = 0; i < MIN(count, MAX_BACKDROPS); i++)
        survey->placements[i].bounds = tight_bounds(&survey->placements[i]);
    // A sky lies behind everything that is not flat, so the first other such instance ends the search.
    for (size_t i = 0; i < MIN(count, MAX_BACKDROPS); i++) {
        survey->placements[i].is_sky = is_sky(survey, i);
        if (!survey->placements[i].is_sky && !is_flat(survey->placements[i].bounds))
            break;
    }
    survey->bounds = bounds_from(survey, 0, true);
    survey->focus = find_focus(survey);
    pick_samples(survey);
    survey->bulk = (Box){quantile_of_samples(survey, 0.05), quantile_of_samples(survey, 0.95)};
    survey->heart = quantile_of_samples(survey, 0.5);
    return true;
}

void survey_free(Survey *survey) {
    for (size_t i = 0; i < arrlenu(survey->meshes); i++)
        mesh_free(survey->meshes[i]);
    arrfree(survey->meshes);
    arrfree(survey->placements);
    arrfree(survey->samples);
}
