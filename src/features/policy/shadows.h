// The shadows in view, as light and resolution policies see them, and what is remembered of each.
#pragma once

#include "features/policy/measures.h"
#include "features/policy/shadow_facts.h"
#include "vsm/cache.h"

#define SHADOW_POLICY_KINDS 2

typedef struct {
    ShadowKey key;
    ShadowFacts facts;
    uvec4 states[SHADOW_POLICY_KINDS];
} TrackedShadow;

// Replaces the stb_ds array with the shadows of the frame that is about to be planned, by key. Each keeps its bias and
// states. Nothing is measured yet.
void shadows_survey(TrackedShadow **shadows, const Cache *cache, const Scene *scene, uint32_t tick);

// What one frame did for a shadow.
typedef struct {
    ShadowKey key;
    uint32_t first_map, map_count;
    bool redrawn; // all of it
    uint32_t pages, pixels, cost, triangle_cost, full_cost;
} ShadowLoad;

// After the cache's plan: replaces the stb_ds array with the frame's shadows, by key.
void shadows_list_loads(ShadowLoad **loads, const TrackedShadow *shadows, const Lights *lights);

// What a frame left, by map. A configuration that follows another in drawing has the leader's `drawing`.
typedef struct {
    const ViewRequests *requests; // by mip view
    const MapMeasures *own, *drawing;
    uint64_t triangle_cost, other_cost; // the frame's, which are shared out by triangles and by drawn pages
} FrameMeasures;

// Fills in the loads. `earlier` are those of the frame before.
void shadows_measure(ShadowLoad *loads, const ShadowLoad *earlier, FrameMeasures measures);
// Gives the shadows their loads of the frame before.
void shadows_take_loads(TrackedShadow *shadows, const ShadowLoad *loads);
