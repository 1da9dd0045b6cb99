#include "vsm/cache.h"

#include "base/memory.h"
#include "vsm/rules.h"
#include "vsm/units.h"

Cache *cache_create(TargetSet *pools, uint32_t configuration, const Settings *settings) {
    Cache *cache = NEW(Cache);
    cache->pools = pools;
    cache->configuration = configuration;
    cache->settings = *settings;
    gpu_buffer_grow(pools->gpu, &cache->feedback, sizeof(Feedback), "dynamic resolution");
    return cache;
}

void cache_free(Cache *cache) {
    GpuBuffer *buffers[] = {&cache->table_storage, &cache->pages,     &cache->requests,    &cache->feedback,
                            &cache->lists,         &cache->page_keys, &cache->request_keys};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_free(cache->pools->gpu, buffers[i]);
    lights_free(&cache->lights);
    page_log_free(&cache->page_log);
    arrfree(cache->invalidations);
    free(cache);
}

// 0 before the first frame.
static uint32_t slot_count(const Cache *cache) {
    return cache->pools->targets[cache->configuration].slot_count;
}

void cache_change_settings(Cache *cache, const Settings *settings) {
    cache->reset |= slot_count(cache) && settings_reset_cache(&cache->settings, settings);
    cache->settings = *settings;
}

static uint32_t pool_size(const Cache *cache) {
    return (uint32_t)settings_int(&cache->settings, SETTING_MAX_PHYSICAL_PAGES);
}

bool cache_needs_idle(const Cache *cache) {
    return pool_size(cache) != slot_count(cache) ||
           cache->draws != cache->pools->targets[cache->configuration].has_depths;
}

uint32_t cache_largest_pool(const GpuInfo *device) {
    uint64_t pages = MIN(device->max_buffer_bytes / (PAGE_TEXELS * sizeof(uint)),
                         device->memory_bytes / target_pool_bytes(device, 1));
    return (uint32_t)MIN((double)pages, setting_table[SETTING_MAX_PHYSICAL_PAGES].maximum);
}

// The pages' records only grow, so that the device can count those that a smaller pool drops.
static bool resize_pool(Cache *cache, Error *error) {
    Gpu *gpu = cache->pools->gpu;
    uint64_t slots = pool_size(cache);
    if (cache->draws && slots > cache_largest_pool(&gpu->info))
        return fail_system(error,
                           "a pool of %u pages does not fit on %s; the most that MaxPhysicalPages can be there is %u",
                           pool_size(cache), gpu->info.name, cache_largest_pool(&gpu->info));
    target_resize(cache->pools, cache->configuration, pool_size(cache), cache->draws);
    gpu_buffer_grow(gpu, &cache->pages, slots * sizeof(PhysicalPage), "the page pool");
    gpu_buffer_reserve(gpu, &cache->lists, slots * LIST_COUNT * sizeof(uint), "the page pool");
    gpu_buffer_reserve(gpu, &cache->page_keys, slots * sizeof(uvec4), "the page pool");
    return true;
}

#define UPLOAD(batch, array) gpu_batch_copy(batch, array, arrlenu(array) * sizeof *(array))

static Paging plan_paging(Cache *cache, CacheFrame *frame, GpuBatch *batch, GpuScene *gpu_scene, const Rules *rules) {
    const MapList *list = &cache->lights.list;
    size_t mip_views = arrlenu(list->maps) * MAP_MIPS;
    arrclear(cache->invalidations);
    if (cache->draws)
        gpu_scene_find_settled(gpu_scene, rules->static_threshold, rules->flags & RULE_DEFORMATION_INVALIDATES,
                               &cache->invalidations);
    if (cache->draws && arrlenu(gpu_scene->invalidations) && arrlenu(list->cached))
        memcpy(arraddnptr(cache->invalidations, arrlenu(gpu_scene->invalidations)), gpu_scene->invalidations,
               arrlenu(gpu_scene->invalidations) * sizeof(Invalidation));
    frame->view_requests = gpu_batch_zeros(batch, mip_views * sizeof(ViewRequests));
    return (Paging){
        .map_moves = UPLOAD(batch, list->moves),
        .table_clears = UPLOAD(batch, list->table_clears),
        .table_moves = UPLOAD(batch, list->table_moves),
        .invalidations = UPLOAD(batch, cache->invalidations),
        .cached_maps = UPLOAD(batch, list->cached),
        .resident_rects = gpu_batch_zeros(batch, mip_views * sizeof(uvec4)).address,
        .view_requests = frame->view_requests.address,
        .table_clear_count = (uint32_t)arrlenu(list->table_clears),
        .table_move_count = (uint32_t)arrlenu(list->table_moves),
        .invalidation_count = (uint32_t)arrlenu(cache->invalidations),
        .cached_map_count = (uint32_t)arrlenu(list->cached),
    };
}

static uint64_t instance_limit(const Cache *cache, const SceneTotals *totals) {
    double bound = (double)totals->non_nanite_casters * cache->lights.mip_view_count *
                   settings_real(&cache->settings, SETTING_NON_NANITE_CULLED_INSTANCE_ALLOCATION_FACTOR);
    return (uint64_t)MIN(bound,
                         settings_real(&cache->settings, SETTING_NON_NANITE_MAX_CULLED_INSTANCE_ALLOCATION_SIZE));
}

bool cache_update_lights(Cache *cache, const Scene *scene, uint32_t tick, Error *error) {
    if (!lights_update(&cache->lights, scene, &cache->settings, tick, cache->reset, error))
        return false;
    const Map *maps = cache->lights.list.maps;
    cache->maps_hash = XXH3_128bits(maps, configuration_count(cache->pools) > 1 ? arrlenu(maps) * sizeof *maps : 0);
    return true;
}

bool cache_plan(Cache *cache, CacheFrame *frame, TargetFrame *pools, GpuBatch *batch, const Cache *twin,
                GpuScene *gpu_scene, Error *error) {
    const MapList *list = &cache->lights.list;
    uint32_t previous_slot_count = slot_count(cache);
    if (cache_needs_idle(cache) && !resize_pool(cache, error))
        return false;
    if (cache->lights.by_level)
        lights_upload_levels(&cache->lights, batch);
    gpu_buffer_reserve(cache->pools->gpu, &cache->table_storage, list->tables.end * sizeof(uint), "page tables");
    queues_want(&cache->pools->queues, QUEUE_REQUESTED_VIEWS, arrlenu(list->maps) * MAP_MIPS);

    uint64_t maps = twin ? pools->block.configurations[twin->configuration].target.maps : UPLOAD(batch, list->maps);
    target_frame_set_maps(pools, cache->configuration, maps, arrlenu(list->maps));
    Uniforms *uniforms = &pools->block.configurations[cache->configuration];
    uniforms->rules = rules_of(&cache->settings, &gpu_scene->totals);
    uniforms->rules.flags |= gpu_scene->geometry.mask_rules | flag_if(cache->draws, RULE_DRAWING);
    uniforms->paging = plan_paging(cache, frame, batch, gpu_scene, &uniforms->rules);
    uniforms->paging.previous_slot_count = previous_slot_count;
    frame->reset = cache->reset;
    frame->instance_limit = instance_limit(cache, &gpu_scene->totals);
    cache->reset = false;
    return true;
}

void cache_bind(Cache *cache, Uniforms *uniforms) {
    uint64_t requests = cache->pools->queues.capacities[QUEUE_REQUESTS];
    gpu_buffer_reserve(cache->pools->gpu, &cache->requests, requests * sizeof(Request), "requests");
    gpu_buffer_reserve(cache->pools->gpu, &cache->request_keys, requests * sizeof(uvec4), "requests");
    Paging *paging = &uniforms->paging;
    paging->table_storage = paging->request_bits = paging->receiver_masks = cache->table_storage.address;
    uniforms->target.page_tables = uniforms->target.flag_pyramids = cache->table_storage.address;
    uniforms->target.pages = cache->pages.address;
    paging->requests = cache->requests.address;
    paging->feedback = cache->feedback.address;
    paging->lists = cache->lists.address;
    paging->page_keys = cache->page_keys.address;
    paging->request_keys = cache->request_keys.address;
}

void cache_read_back(const Cache *cache, CacheFrame *frame, GpuBatch *batch, PageLogging log) {
    const Queues *queues = &cache->pools->queues;
    size_t capacity = queues->capacities[QUEUE_REQUESTS];
    frame->requests = (LoggedRequests){0};
    if (log == LOG_REQUESTS)
        frame->requests.pages = gpu_batch_read_back(batch, queues_slice(queues, QUEUE_REQUESTS, cache->configuration),
                                                    capacity * sizeof(RequestedPage));
    else
        frame->requests.served = gpu_batch_read_back(batch, gpu_place(&cache->requests, 0), capacity * sizeof(Request));
}
