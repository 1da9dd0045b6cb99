// Makes a group's next level, so that it casts as much shadow as the full mesh. It first simplifies by distance alone,
// which is enough for solid shapes. If shadow is lost, the loose pieces that are left grow to make up for it, which
// suits foliage. If some view still has too much or too little, it starts again and takes only the collapses that the
// shadow allows.
#include "assets/floats.h"
#include "assets/lod/pieces.h"
#include "assets/lod/shadow.h"
#include "base/memory.h"

// Summed areas that change by less than this share stand for the shadow's, which then need not be drawn.
#define SLIGHT_CHANGE 0.03
// Pieces grow when their layer has lost more than this share, and stop when it is this near.
#define GROWTH_PRECISION 0.015
#define MOST_GROWTH 8.0
enum { GROWTH_STEPS = 4 };
// From this size across, too few triangles are left to suit every view, and only the mean of the views is kept.
enum { LAST_TEXELS = 16 };
// There, a layer that is left with less than this share grows whatever the error.
#define GREAT_LOSS 0.5

static Patch copy_patch(const Patch *patch) {
    Patch copy = *patch;
    copy.triangles =
        memcpy(NEW_ARRAY(Triangle, patch->triangle_count), patch->triangles, patch->triangle_count * sizeof(Triangle));
    copy.witnesses =
        memcpy(NEW_ARRAY(Witness, patch->witness_count), patch->witnesses, patch->witness_count * sizeof(Witness));
    return copy;
}

// Pieces move to other layers as errors grow, and take along what their old layer had lost.
static ShadowShares inherited_shares(const WeldedMesh *welded, const Patch *patch, const Layer *old_layers) {
    double areas[LAYER_COUNT][LAYER_COUNT] = {0};
    for (uint32_t i = 0; i < patch->triangle_count; i++)
        areas[patch->triangles[i].layer][old_layers[i]] += vec3_length(triangle_normal(welded, &patch->triangles[i]));
    ShadowShares shares;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        mix_shares(patch->shares.of[0], areas[layer], LAYER_COUNT, shares.of[layer]);
    return shares;
}

// If so, the change is added to the shares.
static bool changes_slightly(const WeldedMesh *welded, const Patch *before, Patch *after) {
    ShadowAreas was = summed_areas(welded, before);
    ShadowAreas is = summed_areas(welded, after);
    after->shares = before->shares;
    for (Layer layer = 0; layer < LAYER_COUNT; layer++) {
        double most = 0;
        for (int view = 0; view < SHADOW_VIEWS; view++)
            most = fmax(most, was.of[layer][view]);
        for (int view = 0; view < SHADOW_VIEWS && most > 0; view++) {
            double change = (is.of[layer][view] - was.of[layer][view]) / most;
            after->shares.of[layer][view] *= (float)(1 + change);
            if (fabs(change) > SLIGHT_CHANGE || fabs(after->shares.of[layer][view] - 1.0) > SHADOW_TOLERANCE)
                return false;
        }
    }
    return true;
}

static double farthest_witness(const WeldedMesh *welded, const Patch *patch) {
    double farthest = 0;
    for (const Witness *witness = patch->witnesses; witness < patch->witnesses + patch->witness_count; witness++) {
        Facet facet = triangle_facet(welded, &patch->triangles[witness->triangle]);
        farthest = fmax(farthest, facet_distance_squared(&facet, widen3(witness->position)));
    }
    return sqrt(farthest);
}

// By the secant method. Returns the error that this makes, or stops once that is beyond `limit`.
static double restore_shadow(const WeldedMesh *welded, const Patch *patch, const Sprout *sprouts, PatchShadow *shadow,
                             double limit) {
    double last_factor = 1;
    double last_share = shadow_mean_share(shadow, LAYER_NARROW);
    double factor = 1 / sqrt(last_share);
    double moved = 0;
    for (int step = 0; step < GROWTH_STEPS; step++) {
        factor = CLAMP(factor, 1, MOST_GROWTH);
        moved = grow_sprouts(welded, sprouts, factor);
        if (moved > limit)
            return moved;
        shadow_redraw(shadow, patch, LAYER_NARROW);
        double share = shadow_mean_share(shadow, LAYER_NARROW);
        if (fabs(share - 1) < GROWTH_PRECISION || share == last_share)
            break;
        double next = factor + (1 - share) * (factor - last_factor) / (share - last_share);
        last_factor = factor;
        last_share = share;
        factor = next;
    }
    return fmax(moved, farthest_witness(welded, patch));
}

static double shadow_error(const PatchShadow *shadow) {
    return sqrt(shadow_cost(shadow));
}

// Grows the loose pieces if the layer lacks shadow, unless the distance or the shadow's error would pass its limit.
static void make_up_shadow(const WeldedMesh *welded, const bool *locked, Patch *patch, PatchShadow *shadow,
                           double limit, double shadow_limit) {
    // A rig would put grown vertices back.
    bool wanted = !welded->mesh->rig && shadow_mean_share(shadow, LAYER_NARROW) < 1 - GROWTH_PRECISION;
    Sprout *sprouts = wanted ? find_sprouts(welded, locked, patch) : NULL;
    if (!sprouts)
        return;
    double error = restore_shadow(welded, patch, sprouts, shadow, limit);
    if (error <= limit && shadow_error(shadow) <= shadow_limit) {
        patch->error = fmax(patch->error, error);
    } else {
        grow_sprouts(welded, sprouts, 1);
        shadow_redraw(shadow, patch, LAYER_NARROW);
    }
    arrfree(sprouts);
}

static void redraw_layers(PatchShadow *shadow, const Patch *patch) {
    for (Layer layer = 0; layer < LAYER_COUNT; layer++)
        shadow_redraw(shadow, patch, layer);
}

// Choosing collapses by some samples favours those that they flatter, so others must judge the result.
static bool simplify_by_shadow(const WeldedMesh *welded, const bool *locked, Patch *patch) {
    PatchShadow guide = shadow_create(welded, patch, true);
    bool simpler = simplify_patch(welded, locked, patch, &guide);
    shadow_free(&guide);
    return simpler;
}

// `after` comes simplified by distance alone.
static bool keep_shadow(const WeldedMesh *welded, const bool *locked, const Patch *before, Patch *after) {
    PatchShadow shadow = shadow_create(welded, before, false);
    redraw_layers(&shadow, after);
    // The more there is to make up for, the more error that is worth.
    double share = shadow_mean_share(&shadow, LAYER_NARROW);
    double limit = after->error / CLAMP(share, 0.5, 1);
    bool last = after->error * LAST_TEXELS >= 2 * vec3_length(box_extent(welded->mesh->bounds));
    make_up_shadow(welded, locked, after, &shadow, last && share < GREAT_LOSS ? INFINITY : limit,
                   last ? INFINITY : limit);
    bool simpler = last || shadow_error(&shadow) <= limit;
    if (simpler) {
        after->error = fmax(after->error, shadow_error(&shadow));
    } else {
        patch_free(after);
        *after = copy_patch(before);
        simpler = simplify_by_shadow(welded, locked, after);
        redraw_layers(&shadow, after);
        if (simpler)
            make_up_shadow(welded, locked, after, &shadow, after->error, fmax(after->error, shadow_error(&shadow)));
    }
    after->shares = shadow_shares(&shadow);
    shadow_free(&shadow);
    return simpler;
}

bool coarsen_patch(const WeldedMesh *welded, const bool *locked, Patch *patch) {
    Layer *old_layers = NEW_ARRAY(Layer, patch->triangle_count);
    Patch after = copy_patch(patch);
    for (uint32_t i = 0; i < patch->triangle_count; i++) {
        old_layers[i] = patch->triangles[i].layer;
        after.triangles[i].source = i;
    }
    bool simpler = simplify_patch(welded, locked, &after, NULL);
    if (simpler) {
        sort_into_layers(welded, patch, after.error);
        for (uint32_t i = 0; i < after.triangle_count; i++)
            after.triangles[i].layer = patch->triangles[after.triangles[i].source].layer;
        patch->shares = inherited_shares(welded, patch, old_layers);
        simpler = changes_slightly(welded, patch, &after) || keep_shadow(welded, locked, patch, &after);
    }
    free(old_layers);
    patch_free(patch);
    *patch = after;
    return simpler;
}
