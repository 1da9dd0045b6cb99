// The stages of a frame, in order. Section numbers are those of docs/model.md.
#include "vsm/frame.h"

#include "base/memory.h"
#include "features/explain/attribution.h"
#include "vsm/draw.h"
#include "vsm/units.h"

#define MARK_CELL_SIZE 16

typedef void CacheStep(const CacheFrame *cache);

static void for_each_cache(const Frame *frame, CacheStep *step) {
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        step(&frame->caches[i]);
}

static void step_caches(const Frame *frame, CacheStep *step) {
    for_each_cache(frame, step);
    gpu_batch_barrier(frame->batch);
}

static void for_each_policy(const Frame *frame, void (*step)(const PolicyFrame *policy, const Pass *pass)) {
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        step(&frame->caches[i].policy, &frame->caches[i].pass);
}

static void step_shared(const Frame *frame, void (*step)(const SharedWork *work, uint32_t kind), uint32_t kind) {
    if (!frame->shared.shares[kind])
        return;
    gpu_batch_stage(frame->batch, "share");
    gpu_batch_barrier(frame->batch);
    step(&frame->shared, kind);
    gpu_batch_barrier(frame->batch);
}

static void discard_work(const Pass *pass) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        pass_discard(pass, &pass->canvas->queues[queue]);
    pass_discard(pass, &pass->canvas->bins);
}

// What the previous frame left in the buffers that last for one.
static void discard_frame(const Frame *frame) {
    discard_work(&frame->camera);
    pass_discard(&frame->camera, &frame->camera.canvas->layers[LAYER_DYNAMIC]);
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const CacheFrame *cache = &frame->caches[i];
        discard_work(&cache->pass);
        pass_discard(&cache->pass, &cache->cache->lists);
        pass_discard(&cache->pass, &cache->cache->page_keys);
        pass_discard(&cache->pass, &cache->cache->request_keys);
    }
    for (size_t i = 0; inspection_pass(&frame->inspection, i); i++)
        discard_work(inspection_pass(&frame->inspection, i));
    gpu_batch_barrier(frame->batch);
}

static void update_scene(const Frame *frame) {
    const Pass *pass = &frame->camera;
    pass_each_thread(pass, (Kernel){.shader = "scene/update_instances.comp"}, pass->uniforms.world.update_count);
    pass_each_group(pass, (Kernel){"scene/pose.comp", .threads = pass_threads(pass, 128)},
                    pass->uniforms.world.pose_job_count);
    for (uint32_t i = 0; i < arrlenu(frame->grids); i++)
        pass_grid(pass, (Kernel){"camera/clear.comp", .threads = pass_threads(pass, 256), .index = i},
                  frame->grids[i].pages_in_row, groups_for(frame->grids[i].size.y, PAGE_SIZE));
}

static void update_addresses(const CacheFrame *cache) {
    const Pass *pass = &cache->pass;
    const Paging *paging = &pass->uniforms.paging;
    pass_each_group(pass, (Kernel){"allocate/prepare_tables.comp", .threads = pass_threads(pass, 256)},
                    paging->table_job_count);
    pass_each_thread(pass, (Kernel){.shader = "allocate/update_addresses.comp"}, paging->previous_slot_count);
    pass_each_group(pass, (Kernel){"allocate/dynamic_resolution.comp", .threads = 1}, 1);
}

static void refit_groups(const Pass *pass) {
    pass_each_group(pass, (Kernel){"scene/refit_groups.comp", .threads = GROUP_INSTANCES},
                    pass->uniforms.world.stale_group_count);
}

static void invalidate_instances(const CacheFrame *cache) {
    const Paging *paging = &cache->pass.uniforms.paging;
    pass_grid(&cache->pass, (Kernel){.shader = "invalidate/instances.comp"},
              groups_for(paging->invalidation_count, ITEM_THREADS), paging->cached_map_count);
}

static void invalidate_pages(const CacheFrame *cache) {
    const Pass *pass = &cache->pass;
    if (!pass->uniforms.paging.invalidation_count)
        return;
    pass_each_item(pass, (Kernel){"invalidate/pages.comp", .variant = pass->notes_variant}, QUEUE_INVALIDATIONS);
    pass_each_item(pass,
                   (Kernel){"invalidate/pages.comp", .threads = pass_threads(pass, 64),
                            .variant = VARIANT_WIDE | pass->notes_variant},
                   QUEUE_WIDE_INVALIDATIONS);
}

static void mark_pixels(const CacheFrame *cache, const Marking *marking, const RasterTarget *cameras) {
    Pass pass = cache->pass;
    pass.uniforms.receivers = marking->receivers;
    pass.uniforms.receivers.samples = cameras->layers[LAYER_DYNAMIC].address;
    pass.uniforms.sun = marking->sun;
    pass.uniforms.local_lights = marking->local_lights;
    pass.uniforms.local_light_count = marking->local_light_count;
    pass_rebind(&pass);
    Kernel kernel = {marking->local_light_count ? "mark/local.comp" : "mark/sun.comp",
                     .threads = pass_threads(&pass, marking->local_light_count ? 256 : 64)};
    for (int round = 0; round < (pass.uniforms.rules.flags & RULE_FROXELS ? 2 : 1); round++) {
        kernel.variant = flag_if(round, VARIANT_FROXELS);
        size_t gate = 2 * (size_t)(marking - cache->markings) + (size_t)round;
        kernel.gate = gpu_upload_after(cache->marking_gates, gate * sizeof(uvec4));
        pass_grid(&pass, kernel, groups_for(marking->receivers.size.x, MARK_CELL_SIZE),
                  groups_for(marking->receivers.size.y, MARK_CELL_SIZE));
    }
}

static void mark_pages(const Frame *frame) {
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const CacheFrame *cache = &frame->caches[i];
        pass_each_thread(&cache->pass, (Kernel){.shader = "mark/coarse.comp"}, cache->pass.uniforms.target.map_count);
        for (size_t m = 0; m < arrlenu(cache->markings); m++)
            mark_pixels(cache, &cache->markings[m], frame->camera.canvas);
    }
    gpu_batch_barrier(frame->batch);
}

static void place_levels(const CacheFrame *cache) {
    pass_each_group(&cache->pass, (Kernel){"allocate/place_requests.comp", .threads = pass_most_threads(&cache->pass)},
                    1);
}

static void gather_requests(const CacheFrame *cache) {
    pass_each_item(&cache->pass, (Kernel){"allocate/gather.comp", .threads = pass_threads(&cache->pass, 256)},
                   QUEUE_REQUESTED_VIEWS);
}

static void look_up_requests(const CacheFrame *cache) {
    pass_each_item(&cache->pass, (Kernel){.shader = "allocate/look_up.comp"}, QUEUE_REQUESTS);
}

static void allocate_pages(const CacheFrame *cache) {
    pass_each_group(&cache->pass, (Kernel){"allocate/allocate.comp", .threads = pass_most_threads(&cache->pass)}, 1);
}

static void commit_pages(const CacheFrame *cache) {
    pass_each_item(&cache->pass, (Kernel){.shader = "allocate/commit.comp"}, QUEUE_REQUESTS);
}

static void initialize_pages(const CacheFrame *cache) {
    pass_each_item(&cache->pass, (Kernel){"allocate/initialize_pages.comp", .threads = pass_threads(&cache->pass, 512)},
                   QUEUE_CLEARS);
}

static void build_hzb(const CacheFrame *cache) {
    if (cache->pass.uniforms.rules.flags & RULE_BUILD_HZB)
        draw_hzb(&cache->pass, QUEUE_FINISHED_PAGES);
}

static void merge_and_tally(const CacheFrame *cache) {
    pass_each_item(&cache->pass, (Kernel){"finish/merge.comp", .threads = pass_threads(&cache->pass, 512)},
                   QUEUE_FINISHED_PAGES);
    pass_each_item(&cache->pass, (Kernel){"finish/tally.comp", .variant = cache->pass.notes_variant}, QUEUE_VISIBLE);
}

static void hash_depth(const CacheFrame *cache) {
    pass_each_group(&cache->pass, (Kernel){"finish/hash_depth.comp", .threads = pass_threads(&cache->pass, 256)},
                    cache->pass.canvas->slot_count);
}

static void read_back(Frame *frame, const FrameOptions *options) {
    pass_read_back(&frame->camera);
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        CacheFrame *cache = &frame->caches[i];
        const RasterTarget *canvas = cache->pass.canvas;
        pass_read_back(&cache->pass);
        if (options->explain)
            noting_read_back(cache);
        if (options->log_pages)
            cache->requests = gpu_batch_read_back(frame->batch, gpu_place(&canvas->queues[QUEUE_REQUESTS], 0),
                                                  canvas->capacities[QUEUE_REQUESTS] * sizeof(Request));
    }
}

void frame_record(Frame *frame, Phase from, const FrameOptions *options) {
    GpuBatch *batch = frame->batch;
    Drawing cameras = {&(Pass *){&frame->camera}, 1, "camera", "camera", "camera"};
    Drawing shadows = {frame->shadows, arrlenu(frame->shadows), "shadow_cull", "shadow_raster", "hzb"};
    if (from <= PHASE_BEGIN) {
        gpu_batch_stage(batch, "scene");
        discard_frame(frame);
        update_scene(frame);
        for_each_policy(frame, policy_start_frame);
        step_caches(frame, update_addresses);
        step_shared(frame, sharing_sign, SHARED_MARKING);
        step_shared(frame, sharing_elect, SHARED_MARKING);
    }
    if (from <= PHASE_CAMERA) {
        gpu_batch_stage(batch, "scene");
        refit_groups(&frame->camera);
        gpu_batch_stage(batch, "invalidate");
        step_caches(frame, invalidate_instances);
        for_each_cache(frame, invalidate_pages);
        draw_main_pass(&cameras);
    }
    if (from <= PHASE_CAMERA_LATE) {
        draw_late_pass(&cameras);
        draw_camera_payloads(&frame->camera);
        gpu_batch_stage(batch, "mark");
        mark_pages(frame);
        step_shared(frame, sharing_copy, SHARED_MARKING);
    }
    if (from <= PHASE_ALLOCATE) {
        gpu_batch_stage(batch, "allocate");
        for_each_policy(frame, policy_describe_pages);
        step_caches(frame, place_levels);
        for_each_policy(frame, policy_judge_pages);
        step_caches(frame, gather_requests);
        step_caches(frame, look_up_requests);
        step_caches(frame, allocate_pages);
        step_caches(frame, commit_pages);
        for_each_policy(frame, policy_note_allocation);
        gpu_batch_barrier(batch);
        step_shared(frame, sharing_sign, SHARED_DRAWING);
        step_shared(frame, sharing_elect, SHARED_DRAWING);
    }
    if (options->requests_only) {
        read_back(frame, options);
        return;
    }
    if (from <= PHASE_SHADOWS) {
        gpu_batch_stage(batch, "clear");
        for_each_cache(frame, initialize_pages);
        draw_main_pass(&shadows);
    }
    if (from <= PHASE_SHADOWS_LATE) {
        for_each_cache(frame, noting_start_work);
        draw_late_pass(&shadows);
        gpu_batch_stage(batch, "hzb");
        for_each_cache(frame, build_hzb);
        gpu_batch_stage(batch, "merge");
        for_each_policy(frame, policy_measure_costs);
        step_caches(frame, merge_and_tally);
        step_shared(frame, sharing_copy, SHARED_DRAWING);
        for_each_policy(frame, policy_call_hooks);
        gpu_batch_barrier(batch);
    }
    if (from <= PHASE_SHADOWS_LATE && options->hash_depth) {
        gpu_batch_stage(batch, "hash_depth");
        step_caches(frame, hash_depth);
    }
    inspection_record(&frame->inspection, frame->camera.canvas);
    read_back(frame, options);
}
