// One configuration's page pool and everything that keeps it from frame to frame.
#pragma once

#include "vsm/lights.h"
#include "vsm/page_log.h"

#include <xxhash.h>

typedef struct {
    TargetSet *pools; // not owned; the depths and HZBs are in its target `configuration`
    uint32_t configuration;
    Settings settings;
    bool reset; // the settings changed in a way that empties the cache
    bool draws; // in the frame that is planned next; see RULE_DRAWING
    Lights lights;
    XXH128_hash_t maps_hash; // of lights.list.maps, if there are other configurations
    // Target and Paging in common/uniforms.h have their addresses.
    GpuBuffer table_storage, pages, requests, feedback, lists, page_keys, request_keys;
    Invalidation *invalidations; // stb_ds array: those of the frame planned last
    PageLog page_log;
} Cache;

// A cache's part in one frame in flight.
typedef struct {
    bool reset;              // it empties the cache
    uint64_t instance_limit; // the length of the engine's visible-instance buffer (6.1)
    GpuPlace view_requests;  // as in Paging
    MapLabel *labels;        // stb_ds array, if pages are logged
    LoggedRequests requests; // likewise, once the batch has run
} CacheFrame;

Cache *cache_create(TargetSet *pools, uint32_t configuration, const Settings *settings);
void cache_free(Cache *cache);
// For the frames that are planned from now on.
void cache_change_settings(Cache *cache, const Settings *settings);

// Whether cache_plan() replaces buffers that frames in flight use.
bool cache_needs_idle(const Cache *cache);

// The first part of planning a frame, which caches may do at the same time.
bool cache_update_lights(Cache *cache, const Scene *scene, uint32_t tick, Error *error);

static inline bool caches_have_same_maps(const Cache *a, const Cache *b) {
    return XXH128_isEqual(a->maps_hash, b->maps_hash);
}

// Uploads the frame's maps and invalidations, and fills in this configuration's uniforms in `pools`. `twin` is NULL, or
// a cache with the same maps that has uploaded them already.
bool cache_plan(Cache *cache, CacheFrame *frame, TargetFrame *pools, GpuBatch *batch, const Cache *twin,
                GpuScene *gpu_scene, Error *error);
// Fills in the buffers that outlive a frame.
void cache_bind(Cache *cache, Uniforms *uniforms);

// Records the copy that `frame->requests` then points to.
void cache_read_back(const Cache *cache, CacheFrame *frame, GpuBatch *batch, PageLogging log);

// The most pages that a pool can have on this device.
uint32_t cache_largest_pool(const GpuInfo *device);
