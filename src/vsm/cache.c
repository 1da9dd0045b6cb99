#include "vsm/cache.h"

#include "base/memory.h"
#include "vsm/rules.h"
#include "vsm/units.h"

// In one dispatch. If more of them overlapped, lavapipe could end the marking loop early.
#define MARKED_LIGHTS 256

Cache *cache_create(Gpu *gpu, const Settings *settings) {
    Cache *cache = NEW(Cache);
    cache->settings = *settings;
    cache->canvas = canvas_create(gpu, PHASE_SHADOWS);
    gpu_buffer_grow(gpu, &cache->feedback, sizeof(Feedback), "dynamic resolution");
    return cache;
}

void cache_free(Cache *cache) {
    GpuBuffer *buffers[] = {&cache->tables,       &cache->pages,    &cache->lists,    &cache->page_keys,
                            &cache->request_keys, &cache->feedback, &cache->draw_work};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        gpu_buffer_free(cache->canvas.gpu, buffers[i]);
    policies_free(&cache->policies, cache->canvas.gpu);
    canvas_free(&cache->canvas);
    lights_free(&cache->lights);
    page_log_free(&cache->page_log);
    arrfree(cache->invalidations);
    free(cache);
}

void cache_change_settings(Cache *cache, const Settings *settings) {
    cache->reset |= cache->canvas.slot_count && settings_reset_cache(&cache->settings, settings);
    cache->settings = *settings;
}

static uint32_t pool_size(const Cache *cache) {
    return (uint32_t)settings_int(&cache->settings, SETTING_MAX_PHYSICAL_PAGES);
}

bool cache_needs_idle(const Cache *cache) {
    return pool_size(cache) != cache->canvas.slot_count;
}

uint32_t cache_largest_pool(const GpuInfo *device) {
    uint64_t pages =
        MIN(device->max_buffer_bytes / (PAGE_TEXELS * sizeof(uint)), device->memory_bytes / canvas_pool_bytes(1));
    return (uint32_t)MIN((double)pages, setting_table[SETTING_MAX_PHYSICAL_PAGES].maximum);
}

// The pages' records only grow, so that the device can count those that a smaller pool drops.
static bool resize_pool(Cache *cache, Error *error) {
    Gpu *gpu = cache->canvas.gpu;
    uint64_t slots = pool_size(cache);
    if (slots > cache_largest_pool(&gpu->info))
        return fail_system(error,
                           "a pool of %u pages does not fit on %s; the most that MaxPhysicalPages can be there is %u",
                           pool_size(cache), gpu->info.name, cache_largest_pool(&gpu->info));
    canvas_resize(&cache->canvas, pool_size(cache));
    gpu_buffer_grow(gpu, &cache->pages, slots * sizeof(PhysicalPage), "the page pool");
    gpu_buffer_reserve(gpu, &cache->lists, slots * LIST_COUNT * sizeof(uint), "the page pool");
    gpu_buffer_reserve(gpu, &cache->page_keys, slots * sizeof(uvec4), "the page pool");
    return true;
}

#define UPLOAD(batch, array) gpu_batch_copy(batch, array, arrlenu(array) * sizeof *(array))

static Paging plan_paging(Cache *cache, GpuBatch *batch, GpuScene *gpu_scene, const Rules *rules) {
    const MapList *list = &cache->lights.list;
    arrclear(cache->invalidations);
    gpu_scene_find_settled(gpu_scene, rules->static_threshold, rules->flags & RULE_DEFORMATION_INVALIDATES,
                           &cache->invalidations);
    if (arrlenu(gpu_scene->invalidations) && arrlenu(list->cached))
        memcpy(arraddnptr(cache->invalidations, arrlenu(gpu_scene->invalidations)), gpu_scene->invalidations,
               arrlenu(gpu_scene->invalidations) * sizeof(Invalidation));
    return (Paging){
        .map_moves = UPLOAD(batch, list->moves),
        .table_jobs = UPLOAD(batch, list->jobs),
        .invalidations = UPLOAD(batch, cache->invalidations),
        .cached_maps = UPLOAD(batch, list->cached),
        .table_job_count = (uint32_t)arrlenu(list->jobs),
        .invalidation_count = (uint32_t)arrlenu(cache->invalidations),
        .cached_map_count = (uint32_t)arrlenu(list->cached),
    };
}

static void plan_marking(CacheFrame *frame, GpuBatch *batch, const Cameras *cameras) {
    const Cache *cache = frame->cache;
    arrclear(frame->markings);
    for (size_t i = 0; i < arrlenu(cameras->grids) && settings_int(&cache->settings, SETTING_MARK_PIXEL_PAGES); i++) {
        const Grid *grid = &cameras->grids[i];
        if (grid->for_shading)
            continue;
        const ViewLights *lights = &cache->lights.views[grid->view];
        for (size_t sun = 0; sun < arrlenu(lights->suns); sun++)
            arrput(frame->markings, ((Marking){.receivers = grid->receivers, .sun = lights->suns[sun]}));
        for (size_t first = 0; first < arrlenu(lights->locals); first += MARKED_LIGHTS) {
            size_t count = MIN(arrlenu(lights->locals) - first, MARKED_LIGHTS);
            uint64_t address = gpu_batch_copy(batch, lights->locals + first, count * sizeof(LocalLight));
            arrput(frame->markings,
                   ((Marking){
                       .receivers = grid->receivers, .local_lights = address, .local_light_count = (uint32_t)count}));
        }
    }
    frame->pass.uniforms.local_flags =
        flag_if(settings_int(&cache->settings, SETTING_USE_RECEIVER_MASK_LOCAL), MAP_RECEIVER_MASK);
}

static uint64_t instance_limit(const Cache *cache, const SceneTotals *totals) {
    double bound = (double)totals->non_nanite_casters * cache->lights.mip_view_count *
                   settings_real(&cache->settings, SETTING_NON_NANITE_CULLED_INSTANCE_ALLOCATION_FACTOR);
    return (uint64_t)MIN(bound,
                         settings_real(&cache->settings, SETTING_NON_NANITE_MAX_CULLED_INSTANCE_ALLOCATION_SIZE));
}

bool cache_plan(CacheFrame *frame, GpuBatch *batch, const Scene *scene, GpuScene *gpu_scene, const Cameras *cameras,
                Error *error) {
    Cache *cache = frame->cache;
    const MapList *list = &cache->lights.list;
    uint32_t previous_slot_count = cache->canvas.slot_count;
    if ((cache_needs_idle(cache) && !resize_pool(cache, error)) ||
        !lights_update(&cache->lights, scene, &cache->settings, gpu_scene->tick, cache->reset, error))
        return false;
    gpu_buffer_reserve(cache->canvas.gpu, &cache->tables, list->tables.end * sizeof(uint), "page tables");
    canvas_reserve(&cache->canvas, QUEUE_REQUESTED_VIEWS, arrlenu(list->maps) * MAP_MIPS);

    frame->pass = pass_plan(batch, &cache->canvas, list->maps, arrlenu(list->maps));
    Uniforms *uniforms = &frame->pass.uniforms;
    uniforms->rules = rules_of(&cache->settings, gpu_scene->totals.nanite_casters > 0);
    uniforms->paging = plan_paging(cache, batch, gpu_scene, &uniforms->rules);
    uniforms->paging.previous_slot_count = previous_slot_count;
    uniforms->policing.invalidation_budget = (uint32_t)settings_int(&cache->settings, SETTING_SIM_INVALIDATION_BUDGET);
    frame->policy = policies_plan(&cache->policies, &frame->pass, &cache->tables, scene, gpu_scene->tick, cache->reset);
    cache->reset = false;
    plan_marking(frame, batch, cameras);
    frame->instance_limit = instance_limit(cache, &gpu_scene->totals);
    return true;
}

void cache_describe(Cache *cache, Uniforms *uniforms) {
    gpu_buffer_reserve(cache->canvas.gpu, &cache->request_keys,
                       cache->canvas.capacities[QUEUE_REQUESTS] * sizeof(uvec4), "requests");
    uniforms->target.tables = cache->tables.address;
    uniforms->target.pages = cache->pages.address;
    uniforms->policing.slots = cache->policies.slots.address;
    uniforms->paging.feedback = cache->feedback.address;
    uniforms->paging.lists = cache->lists.address;
    uniforms->paging.page_keys = cache->page_keys.address;
    uniforms->paging.request_keys = cache->request_keys.address;
}
