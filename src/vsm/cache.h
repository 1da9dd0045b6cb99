// One configuration's page pool and everything that keeps it from frame to frame.
#pragma once

#include "features/policy/policy.h"
#include "stats/evidence.h"
#include "vsm/lights.h"
#include "vsm/page_log.h"

typedef struct {
    Settings settings;
    bool reset; // the settings changed in a way that empties the cache
    RasterTarget canvas;
    Lights lights;
    GpuBuffer tables, pages, lists, page_keys, request_keys, feedback, draw_work;
    Invalidation *invalidations; // stb_ds array, scratch
    PageLog page_log;
    Policies policies;
    uint32_t kin[SHARED_KINDS]; // as in PeerRole
} Cache;

// One grid's pixels against one sun, or against the view's local lights.
typedef struct {
    Receivers receivers;
    Sun sun;
    uint64_t local_lights;
    uint32_t local_light_count;
} Marking;

// A cache's part in one frame in flight. The arrays are stb_ds's.
typedef struct {
    Cache *cache;
    Pass pass;
    PolicyFrame policy;
    Marking *markings;
    MapLabel *labels;         // if pages are logged
    const Request *requests;  // likewise, once the batch has run
    uint64_t instance_limit;  // the length of the engine's visible-instance buffer (6.1)
    GpuPlace cause_triangles; // this and `evidence`: if notes are written
    Evidence evidence;
    bool has_kin[SHARED_KINDS], may_follow[SHARED_KINDS];
    GpuUpload marking_gates; // two for each marking, if another configuration may do it
} CacheFrame;

Cache *cache_create(Gpu *gpu, const Settings *settings);
void cache_free(Cache *cache);
// For the frames that are planned from now on.
void cache_change_settings(Cache *cache, const Settings *settings);

// Whether cache_plan() replaces buffers that frames in flight use.
bool cache_needs_idle(const Cache *cache);
bool cache_plan(CacheFrame *frame, GpuBatch *batch, const Scene *scene, GpuScene *gpu_scene, const Cameras *cameras,
                Error *error);
// Fills in the buffers that outlive a frame.
void cache_describe(Cache *cache, Uniforms *uniforms);

// The most pages that a pool can have on this device.
uint32_t cache_largest_pool(const GpuInfo *device);
