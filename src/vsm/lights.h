// Decides, for one configuration, which maps each light has in a frame and which keep their pages.
#pragma once

#include "common/pose.h"
#include "vsm/local_light.h"
#include "vsm/map_set.h"

#define MAX_FULL_MAPS 8192
#define MAX_SINGLE_PAGE_MAPS 8192

// What one configuration remembers of a light.
typedef struct {
    uint64_t serial;        // of the scene's Light
    uint32_t moved_tick;    // 0 if it never moved
    MapSet sets[MAX_VIEWS]; // a local light uses the first
} LightCache;

// The lights that one view's pixels mark pages for. The arrays are stb_ds's.
typedef struct {
    Sun *suns;
    SunLevel *sun_levels; // those of each sun in turn, with Lights.by_level
    LocalLight *locals;
    LocalLight *distant; // with Lights.lists_distant; they mark nothing
} ViewLights;

// What takes a pose and a bias as one: a level of a sun's clipmap for one view, or all the maps of a local light.
typedef struct {
    uint64_t serial;      // of the scene's Light
    uint32_t view, level; // the level counts from the first; both are 0 for a local light
} ShadowKey;

// For qsort() and bsearch(), on structs that start with a ShadowKey. It is the order of the frame's maps.
int shadow_key_compare(const void *left, const void *right);

// What policies have decided for the coming frame. Without an order a map does as in the engine.
typedef struct {
    ShadowKey key;
    uint32_t pose; // a POSE_ decision, which counts only if shadow_may_lag()
    float bias;    // besides the light's own; at least 0
} ShadowOrder;

// Zeroed, it is empty.
typedef struct {
    LightCache *caches; // stb_ds array, parallel to Scene.lights
    MapList list;
    ViewLights views[MAX_VIEWS];
    uint32_t mip_view_count; // of the maps in view

    // Features set these before an update.
    ShadowOrder *orders; // stb_ds array, by key
    bool by_level;       // suns get SunLevels. Orders need it, and all configurations of a pipeline must agree in it.
    bool lists_distant;
} Lights;

bool light_has_maps(const Light *light, const Settings *settings);
// The views, as bits, in which such a light has them in this frame. `frusta` has one for each view.
uint32_t light_views(const Light *light, const Frustum *frusta);
// How many ShadowKeys the light has in each of them.
uint32_t light_levels(const Light *light, const Settings *settings);
// NULL if the latest update did not know the light.
const LightCache *lights_find(const Lights *lights, uint64_t serial);
// Whether the light has left the pose, in a way that lets the map keep it.
bool shadow_may_lag(const MapPose *pose, const Light *light);

// With `reset` every page is dropped.
bool lights_update(Lights *lights, const Scene *scene, const Settings *settings, uint32_t tick, bool reset,
                   Error *error);
// After an update with `by_level`: gives each Sun the address of its levels.
void lights_upload_levels(Lights *lights, GpuBatch *batch);
void lights_free(Lights *lights);
