// Decides, for one configuration, which maps each light has in a frame and which keep their pages.
#pragma once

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
    LocalLight *locals;
} ViewLights;

// Zeroed, it is empty.
typedef struct {
    LightCache *caches; // stb_ds array, parallel to Scene.lights
    MapList list;
    ViewLights views[MAX_VIEWS];
    uint32_t mip_view_count; // of the maps in view
} Lights;

// With `reset` every page is dropped.
bool lights_update(Lights *lights, const Scene *scene, const Settings *settings, uint32_t tick, bool reset,
                   Error *error);
void lights_free(Lights *lights);
