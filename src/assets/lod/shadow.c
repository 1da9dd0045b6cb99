#include "assets/lod/shadow.h"

#include "assets/lod/lanes.h"

// Collapses that are chosen by the shadow use up all that they are given, so they get less.
#define GUIDE_TOLERANCE 0.05
// Shadow beyond the tolerance goes as the whole mesh shrinks, and may all be gone at this many texels across.
#define FEWEST_TEXELS 10
// A view from the edge is judged as if it saw this share of the mean.
#define EDGE_ON_SHARE 0.25
// What a view that begins beyond the tolerance may add to that.
#define SLACK 0.002
// Shares are divided by.
#define LEAST_SHARE 1e-3

// A layer's triangles get about this many samples in each view, and one more for each of them.
enum { FEWEST_SAMPLES = 400 };
// Time goes into rows, so long triangles get few, with samples that are closer.
enum { ROWS_FOR_EACH = 3 };
// Keeps samples' numbers within integers.
#define MOST_SAMPLES_ACROSS 1e6

// Those of the mesh, and six between them. Around each of the first three the others lie at about even steps, so that a
// round bar cannot turn into a flat one unseen.
static const Vec3 AXES[SHADOW_AXES] = {{1, 0, 0},
                                       {0, 1, 0},
                                       {0, 0, 1},
                                       {0.8104, -0.4624, -0.3598},
                                       {0.4027, 0.7783, -0.4818},
                                       {0.2237, -0.6417, -0.7336},
                                       {-0.6764, -0.6933, -0.2487},
                                       {-0.3904, 0.4921, -0.7781},
                                       {-0.6785, -0.2548, -0.6890}};

// Fronts and backs add up to the areas without their signs, and differ by what the sum of the normals shows.
ShadowAreas summed_areas(const WeldedMesh *welded, const Patch *patch) {
    enum { BLOCKS = (SHADOW_AXES + LANES - 1) / LANES };
    Points axes[BLOCKS] = {0};
    for (int i = 0; i < SHADOW_AXES; i++) {
        axes[i / LANES].x[i % LANES] = (float)AXES[i].x;
        axes[i / LANES].y[i % LANES] = (float)AXES[i].y;
        axes[i / LANES].z[i % LANES] = (float)AXES[i].z;
    }
    Floats totals[LAYER_COUNT][BLOCKS] = {0};
    Vec3 normals[LAYER_COUNT] = {0};
    for (const Triangle *triangle = patch->triangles; triangle < patch->triangles + patch->triangle_count; triangle++) {
        const Material *material = &welded->mesh->materials[triangle->material];
        Vec3 normal = vec3_scale(triangle_normal(welded, triangle), material->glass ? 0 : 1 + material->two_sided);
        Points lanes = points_of((vec3){(float)normal.x, (float)normal.y, (float)normal.z});
        for (int i = 0; i < BLOCKS; i++)
            totals[triangle->layer][i] += floats_abs(points_dot(lanes, axes[i]));
        if (!material->two_sided)
            normals[triangle->layer] = vec3_add(normals[triangle->layer], normal);
    }
    ShadowAreas areas;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        for (int view = 0; view < SHADOW_VIEWS; view++) {
            double difference = vec3_dot(normals[layer], AXES[view / 2]);
            areas.of[layer][view] =
                (totals[layer][view / 2 / LANES][view / 2 % LANES] + (view % 2 ? -difference : difference)) / 4;
        }
    }
    return areas;
}

static void draw(Coverage *coverage, const Triangle *triangle, int sign) {
    Outline outline = outline_of(coverage, triangle);
    coverage_draw(coverage, &outline, sign);
}

static void draw_layer(PatchShadow *shadow, const Patch *patch, Layer layer) {
    for (int axis = 0; axis < SHADOW_AXES; axis++)
        for (uint32_t i = 0; i < patch->triangle_count; i++)
            if (patch->triangles[i].layer == layer)
                draw(&shadow->coverages[layer][axis], &patch->triangles[i], 1);
}

void shadow_redraw(PatchShadow *shadow, const Patch *patch, Layer layer) {
    for (int axis = 0; axis < SHADOW_AXES; axis++)
        coverage_clear(&shadow->coverages[layer][axis]);
    draw_layer(shadow, patch, layer);
}

void shadow_remove(PatchShadow *shadow, const Triangle *triangle) {
    for (int axis = 0; axis < SHADOW_AXES; axis++)
        draw(&shadow->coverages[triangle->layer][axis], triangle, -1);
}

static const Tally *tally_of(const PatchShadow *shadow, Layer layer, int view) {
    return &shadow->coverages[layer][view / 2].tallies[view % 2];
}

static double surprise(const PatchShadow *shadow, Layer layer, int view) {
    const Tally *tally = tally_of(shadow, layer, view);
    return tally->covered - shadow->targets[layer][view].exposure * tally->hits;
}

// Samples only correct the triangles' exact areas. By samples alone, collapses that fall between them would seem free,
// and be chosen for it. The one sample more keeps ratios finite.
static double area_of(const PatchShadow *shadow, Layer layer, int view) {
    double area =
        shadow->targets[layer][view].exposure * tally_of(shadow, layer, view)->area + surprise(shadow, layer, view);
    return MAX(area, 0) + 1;
}

// The share that is gained, or lost if negative. Where little is hidden, a collapse whose few samples are hidden was
// probably lucky, so a guide also judges without most of the correction, and takes the worse.
static double misfit(const PatchShadow *shadow, Layer layer, int view) {
    const ShadowTarget *target = &shadow->targets[layer][view];
    double excess = area_of(shadow, layer, view) - target->area;
    double luck = shadow->guide ? target->exposure * (surprise(shadow, layer, view) - target->surprise) : 0;
    return (fabs(excess - luck) > fabs(excess) ? excess - luck : excess) / target->scale;
}

static double free_share(const PatchShadow *shadow, Layer layer, int view) {
    return fmax(fabs(misfit(shadow, layer, view)) + SLACK, shadow->guide ? GUIDE_TOLERANCE : SHADOW_TOLERANCE);
}

static void set_targets(PatchShadow *shadow, Layer layer, const float *shares) {
    ShadowTarget *targets = shadow->targets[layer];
    double mean = 0;
    for (int view = 0; view < SHADOW_VIEWS; view++) {
        // This is about right where triangles fall at random.
        const Tally *tally = tally_of(shadow, layer, view);
        double alone = fmin((tally->covered + 1.0) / (tally->hits + 1), 1);
        targets[view].exposure = alone * alone;
        targets[view].surprise = surprise(shadow, layer, view);
        mean += area_of(shadow, layer, view) / shares[view] / SHADOW_VIEWS;
    }
    for (int view = 0; view < SHADOW_VIEWS; view++) {
        double area = area_of(shadow, layer, view);
        targets[view].scale = fmax(area / shares[view], EDGE_ON_SHARE * mean);
        targets[view].area = area + (1 - shares[view]) * targets[view].scale;
        targets[view].free = free_share(shadow, layer, view);
    }
}

static void create_layer(PatchShadow *shadow, const Patch *patch, Layer layer, Box box) {
    uint32_t count = 0;
    double area = 0; // in a view, on average
    double length = 0;
    for (const Triangle *triangle = patch->triangles; triangle < patch->triangles + patch->triangle_count; triangle++) {
        const Material *material = &shadow->welded->mesh->materials[triangle->material];
        if (triangle->layer != layer || material->glass)
            continue;
        Facet facet = triangle_facet(shadow->welded, triangle);
        count++;
        area += sqrt(facet.normal_squared) / (material->two_sided ? 4 : 8);
        length += sqrt(MAX(facet.uu, facet.vv));
    }
    uint32_t samples = count ? FEWEST_SAMPLES + count : 0;
    double least_pitch = fmax(vec3_length(box_extent(box)) / MOST_SAMPLES_ACROSS, SMALLEST_FLOAT);
    double cell = area / MAX(samples, 1) * (shadow->guide ? 1.23 : 1);
    double row_pitch = fmax(fmax(sqrt(cell), length / MAX(count, 1) / ROWS_FOR_EACH), least_pitch);
    for (int axis = 0; axis < SHADOW_AXES; axis++)
        shadow->coverages[layer][axis] = coverage_create(shadow->welded, shadow->guide ? box.min : box.max, AXES[axis],
                                                         fmax(cell / row_pitch, least_pitch), row_pitch, samples);
    draw_layer(shadow, patch, layer);
    set_targets(shadow, layer, patch->shares.of[layer]);
}

PatchShadow shadow_create(const WeldedMesh *welded, const Patch *patch, bool guide) {
    PatchShadow shadow = {.welded = welded, .guide = guide};
    Box box = patch_box(welded, patch);
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        create_layer(&shadow, patch, layer, box);
    return shadow;
}

void shadow_free(PatchShadow *shadow) {
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        for (int axis = 0; axis < SHADOW_AXES; axis++)
            coverage_free(&shadow->coverages[layer][axis]);
}

ShadowShares shadow_shares(const PatchShadow *shadow) {
    ShadowShares shares;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        for (int view = 0; view < SHADOW_VIEWS; view++)
            shares.of[layer][view] = (float)fmax(1 + misfit(shadow, layer, view), LEAST_SHARE);
    return shares;
}

double shadow_mean_share(const PatchShadow *shadow, Layer layer) {
    double excess = 0;
    double scale = 0;
    for (int view = 0; view < SHADOW_VIEWS; view++) {
        excess += area_of(shadow, layer, view) - shadow->targets[layer][view].area;
        scale += shadow->targets[layer][view].scale;
    }
    return fmax(1 + excess / scale, LEAST_SHARE);
}

static double axis_cost(const PatchShadow *shadow, Layer layer, int axis) {
    double worst = 0;
    for (int view = 2 * axis; view < 2 * axis + 2; view++) {
        double off = fabs(misfit(shadow, layer, view));
        worst = off > shadow->targets[layer][view].free ? MAX(worst, off) : worst;
    }
    if (worst == 0)
        return 0;
    Vec3 texel = vec3_scale(box_extent(shadow->welded->mesh->bounds), 2.0 / FEWEST_TEXELS);
    return sqrt(worst - GUIDE_TOLERANCE) * vec3_dot(texel, texel);
}

double shadow_cost(const PatchShadow *shadow) {
    double cost = 0;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        for (int axis = 0; axis < SHADOW_AXES; axis++)
            cost = fmax(cost, axis_cost(shadow, layer, axis));
    return cost;
}

// `sign` is -1 to undo it. Solid triangles that all face one way cover just what their rim encloses.
static void draw_swap(Coverage *coverage, const Swap *swap, int sign) {
    Outline outlines[2 * MAX_SWAPPED];
    uint32_t front_count = 0;
    for (uint32_t i = 0; i < swap->count; i++) {
        outlines[i] = outline_of(coverage, &swap->triangles[i]);
        front_count += outlines[i].area > 0;
    }
    if (swap->same_rim && (front_count == 0 || front_count == swap->count))
        return;
    for (uint32_t i = 0; i < swap->count; i++)
        coverage_draw(coverage, &outlines[i], i < swap->old_count ? -sign : sign);
}

double shadow_swap(PatchShadow *shadow, const Swap *swap, double limit) {
    Layer layer = swap->triangles[0].layer;
    double cost = 0;
    int done = 0;
    while (done < SHADOW_AXES && cost <= limit) {
        int axis = (shadow->first_axis + done++) % SHADOW_AXES;
        draw_swap(&shadow->coverages[layer][axis], swap, 1);
        cost = fmax(cost, axis_cost(shadow, layer, axis));
    }
    if (cost > limit) {
        for (int i = 0; i < done; i++)
            draw_swap(&shadow->coverages[layer][(shadow->first_axis + i) % SHADOW_AXES], swap, -1);
        shadow->first_axis = (shadow->first_axis + done - 1) % SHADOW_AXES;
        return cost;
    }
    for (int view = 0; view < SHADOW_VIEWS; view++) {
        ShadowTarget *target = &shadow->targets[layer][view];
        if (target->free > GUIDE_TOLERANCE)
            target->free = fmin(target->free, free_share(shadow, layer, view));
    }
    return cost;
}
