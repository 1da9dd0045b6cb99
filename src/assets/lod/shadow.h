// The area of a patch's shadow from all round, against the full mesh's. Distances say nothing about it: a slat can
// vanish beside the next one, and a hole can close, well within a texel.
#pragma once

#include "assets/lod/coverage.h"

// The share of its shadow that a layer may lose or gain in a view. Directions between the views stray further.
#define SHADOW_TOLERANCE 0.08
// The most triangles on either side of a Swap.
#define MAX_SWAPPED 64

typedef struct {
    double of[LAYER_COUNT][SHADOW_VIEWS];
} ShadowAreas;

// For one view of one layer, in samples.
typedef struct {
    double exposure; // the chance that a triangle is a sample's only one
    double surprise; // what the samples covered beyond that, as the patch began
    double area;     // the full mesh's
    double scale;    // what a difference from that is a share of
    double free;     // the share that costs nothing: the tolerance, or more until it is back within that
} ShadowTarget;

struct PatchShadow {
    const WeldedMesh *welded;
    Coverage coverages[LAYER_COUNT][SHADOW_AXES];
    ShadowTarget targets[LAYER_COUNT][SHADOW_VIEWS];
    bool guide;
    int first_axis; // the last to refuse a swap, which is likely to refuse the next
};

// Triangles of one layer, and those that would replace them.
typedef struct {
    Triangle triangles[2 * MAX_SWAPPED];
    uint32_t old_count, count;
    bool same_rim; // all are solid and of one material, and both sets have the same open edges
} Swap;

// What the triangles would cover if none hid another.
ShadowAreas summed_areas(const WeldedMesh *welded, const Patch *patch);

// Of a patch that has its `shares` of the full mesh's shadow. Release it with shadow_free().
// One that will `guide` collapses has other samples, and distrusts them.
PatchShadow shadow_create(const WeldedMesh *welded, const Patch *patch, bool guide);
void shadow_free(PatchShadow *shadow);
// Forgets the layer's triangles, and draws the patch's.
void shadow_redraw(PatchShadow *shadow, const Patch *patch, Layer layer);
void shadow_remove(PatchShadow *shadow, const Triangle *triangle);

ShadowShares shadow_shares(const PatchShadow *shadow);
// Over all views.
double shadow_mean_share(const PatchShadow *shadow, Layer layer);
// The squared error from which a view can accept the shadow: 0 while it has about the right area from all round, and
// otherwise one at which the whole mesh is only some texels across.
double shadow_cost(const PatchShadow *shadow);
// Makes the swap if the cost stays within `limit`. Returns that cost, or a lower bound that is beyond the limit.
double shadow_swap(PatchShadow *shadow, const Swap *swap, double limit);
