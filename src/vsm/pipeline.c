#include "vsm/pipeline.h"

#include "base/memory.h"
#include "vsm/frame_stats.h"
#include "vsm/passes.h"

#include <assert.h>

// By then nearly every kernel has been used: the cache is first kept in the third frame.
#define REHEARSED_FRAMES 3

uint32_t pipeline_most_configurations(const GpuInfo *device) {
    return (uint32_t)MIN((device->max_uniform_bytes - sizeof(FrameUniforms)) / sizeof(Uniforms), MAX_CONFIGURATIONS);
}

Pipeline *pipeline_create(Gpu *gpu, const Settings *configurations, size_t count, PipelineOptions options,
                          Feature *const *features, Observer observer) {
    assert(count <= pipeline_most_configurations(&gpu->info));
    Pipeline *pipeline = NEW(Pipeline);
    pipeline->gpu = pipeline->passes.gpu = gpu;
    pipeline->options = options;
    pipeline->observer = observer;
    for (size_t i = 0; features[i]; i++) {
        assert(i < MAX_FEATURES);
        pipeline->features[i] = features[i];
    }
    pipeline->passes.wanted_counters = counters_with_inputs(options.counters);
    pipeline->cameras.set = pass_list_add_set(&pipeline->passes, "cameras", 1);
    TargetSet *pools = pass_list_add_set(&pipeline->passes, "pools", (uint32_t)count);
    passes_declare(pipeline);

    pipeline->gpu_scene = gpu_scene_create(gpu);
    gpu_buffer_grow(gpu, &pipeline->halt, sizeof(uint), "the halt word");
    for (uint32_t i = 0; i < count; i++)
        arrput(pipeline->caches, cache_create(pools, i, &configurations[i]));
    for (uint32_t ring_index = 0; ring_index < FRAMES_IN_FLIGHT; ring_index++) {
        Frame *frame = &pipeline->frames[ring_index];
        frame->pipeline = pipeline;
        frame->ring_index = ring_index;
        frame->batch = gpu_batch_create(gpu);
        for (size_t i = 0; i < count; i++)
            arrput(frame->caches, (CacheFrame){0});
    }
    return pipeline;
}

static void free_frame(Frame *frame) {
    gpu_batch_free(frame->batch);
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        map_labels_set(&frame->caches[i].labels, NULL, NULL);
    marking_plan_free(&frame->marking);
    arrfree(frame->caches);
    arrfree(frame->grids);
    arrfree(frame->dispatches);
    free(frame->mark);
}

void pipeline_free(Pipeline *pipeline) {
    if (!pipeline)
        return;
    for (int ring_index = 0; ring_index < FRAMES_IN_FLIGHT; ring_index++)
        free_frame(&pipeline->frames[ring_index]);
    EACH_FEATURE (feature, pipeline, free) {
        (*feature)->free(*feature);
    }
    for (size_t i = 0; i < arrlenu(pipeline->caches); i++)
        cache_free(pipeline->caches[i]);
    arrfree(pipeline->caches);
    cameras_free(&pipeline->cameras);
    gpu_scene_free(&pipeline->gpu_scene);
    pass_list_free(&pipeline->passes);
    gpu_buffer_free(pipeline->gpu, &pipeline->halt);
    free(pipeline);
}

static Frame *frame_at(Pipeline *pipeline, uint64_t index) {
    return &pipeline->frames[index % FRAMES_IN_FLIGHT];
}

static void launch(Pipeline *pipeline, Frame *frame, bool from_start) {
    if (pipeline->submitted < REHEARSED_FRAMES) {
        gpu_start_rehearsal(pipeline->gpu);
        frame_record(frame, from_start);
        gpu_end_rehearsal(pipeline->gpu);
    }
    frame_record(frame, from_start);
    gpu_batch_submit(frame->batch);
}

static bool wait_for(Pipeline *pipeline, Frame *frame, Error *error) {
    gpu_batch_wait(frame->batch);
    size_t count;
    const GpuSpan *spans = gpu_batch_spans(frame->batch, &count);
    if (count && pipeline->observer.on_spans)
        pipeline->observer.on_spans(pipeline->observer.context, frame->number, spans, count);
    return gpu_ok(pipeline->gpu, error);
}

// The frames behind a halted one did nothing, and start again once it is through.
static bool finish(Pipeline *pipeline, Frame *frame, Error *error) {
    if (!wait_for(pipeline, frame, error))
        return false;
    if (!frame_halted(frame))
        return true;
    for (uint64_t i = pipeline->delivered + 1; i < pipeline->submitted; i++)
        gpu_batch_wait(frame_at(pipeline, i)->batch);
    do {
        frame_rewind(frame);
        launch(pipeline, frame, false);
        if (!wait_for(pipeline, frame, error))
            return false;
    } while (frame_halted(frame));
    for (uint64_t i = pipeline->delivered + 1; i < pipeline->submitted; i++)
        launch(pipeline, frame_at(pipeline, i), true);
    return true;
}

static bool deliver_oldest(Pipeline *pipeline, Error *error) {
    Frame *frame = frame_at(pipeline, pipeline->delivered);
    if (!finish(pipeline, frame, error))
        return false;
    pipeline->delivered++;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const CacheFrame *cache = &frame->caches[i];
        FrameResult result = {.stats = frame_stats(frame, i),
                              .max_page_age = pool_uniforms(frame, i)->rules.max_page_age};
        if (pipeline->options.log != LOG_NOTHING)
            page_log_add(&pipeline->caches[i]->page_log, cache->labels, cache->requests,
                         frame->targets[POOL_SET].results[i].queue_counts[QUEUE_REQUESTS], &result);
        EACH_FEATURE (feature, pipeline, collect) {
            (*feature)->collect(*feature, frame, i, &result);
        }
        if (!pipeline->observer.on_frame(pipeline->observer.context, i, &result, error))
            return false;
    }
    return true;
}

bool pipeline_drain(Pipeline *pipeline, Error *error) {
    while (pipeline->delivered < pipeline->submitted)
        if (!deliver_oldest(pipeline, error))
            return false;
    return true;
}

static bool plan_cameras(Pipeline *pipeline, Frame *frame, const Scene *scene, Error *error) {
    Cameras *cameras = &pipeline->cameras;
    cameras->every_pixel = false;
    EACH_FEATURE (feature, pipeline, needs_every_pixel) {
        cameras->every_pixel |= (*feature)->needs_every_pixel(*feature, scene->frame);
    }
    cameras_update(cameras, scene, camera_rules(&pipeline->caches[0]->settings), &pipeline->gpu_scene.totals);
    if (cameras_need_idle(cameras) && !pipeline_drain(pipeline, error))
        return false;
    cameras_plan(cameras, &frame->targets[CAMERA_SET], frame->batch, &pipeline->gpu_scene);
    arrclear(frame->grids);
    for (size_t i = 0; i < arrlenu(cameras->grids); i++)
        arrput(frame->grids, cameras->grids[i]);
    return true;
}

static Active everyone_active(Frame *frame) {
    if (arrlenu(frame->caches) == 1)
        return (Active){0};
    GpuUpload upload = gpu_batch_upload(frame->batch, sizeof(ActiveSet));
    for (uint32_t i = 0; i < MAX_CONFIGURATIONS; i++)
        ((ActiveSet *)upload.host)->members[i] = i;
    return (Active){upload};
}

static bool must_draw(Pipeline *pipeline, size_t configuration) {
    const PipelineOptions *options = &pipeline->options;
    bool needed = options->needs_depths || options->log == LOG_PAGE_STATES || counters_need_drawing(&options->counters);
    EACH_FEATURE (feature, pipeline, needs_drawing) {
        needed |= (*feature)->needs_drawing(*feature, configuration);
    }
    return needed;
}

static bool plan_caches(Pipeline *pipeline, Frame *frame, const Scene *scene, Error *error) {
    TargetFrame *pools = &frame->targets[POOL_SET];
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        pipeline->caches[i]->lights.lists_distant = false;
    EACH_FEATURE (feature, pipeline, direct_lights) {
        if (!(*feature)->direct_lights(*feature, frame, scene, error))
            return false;
    }
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        Cache *cache = pipeline->caches[i];
        cache->draws = must_draw(pipeline, i);
        if ((cache_needs_idle(cache) && !pipeline_drain(pipeline, error)) ||
            !cache_plan(cache, &frame->caches[i], pools, frame->batch, scene, &pipeline->gpu_scene, error))
            return false;
        if (pipeline->options.log != LOG_NOTHING)
            map_labels_set(&frame->caches[i].labels, &cache->lights.list, scene);
    }
    marking_plan(&frame->marking, frame->batch, frame->grids, pipeline->caches);
    frame->active_marking = everyone_active(frame);
    frame->active_drawing = everyone_active(frame);
    pools->block.frame.active_marking = frame->active_marking.upload.place.address;
    pools->block.frame.active_drawing = frame->active_drawing.upload.place.address;
    return true;
}

static bool has_depths(const TargetSet *set) {
    for (uint32_t i = 0; i < configuration_count(set); i++)
        if (set->targets[i].has_depths)
            return true;
    return false;
}

static bool plan_queues(Pipeline *pipeline, const Scene *scene, Error *error) {
    const SceneTotals *totals = &pipeline->gpu_scene.totals;
    uint32_t rules = flag_if(pipeline->gpu_scene.geometry.has_masks, RULE_ALPHA_MASKS) |
                     flag_if(totals->nanite_casters && totals->non_nanite_casters, RULE_NON_NANITE_ROUND);
    for (uint32_t i = 0; i < pipeline->passes.set_count; i++) {
        TargetSet *set = pipeline->passes.sets[i];
        if (!pipeline->gpu->tuned_for_cpu && has_depths(set))
            queues_expect(&set->queues, arrlenu(scene->instances), (uint64_t)totals->triangles, set->for_cameras,
                          rules);
        if (queues_are_short(&set->queues) && !pipeline_drain(pipeline, error))
            return false;
        queues_grow(&set->queues);
    }
    return true;
}

static bool plan(Pipeline *pipeline, Frame *frame, const Scene *scene, Error *error) {
    if (gpu_scene_needs_idle(&pipeline->gpu_scene, scene) && !pipeline_drain(pipeline, error))
        return false;
    gpu_batch_reset(frame->batch);
    frame->number = scene->frame;
    free(frame->mark);
    frame->mark = scene->mark ? copy_text(scene->mark) : NULL;
    World world = gpu_scene_plan(&pipeline->gpu_scene, scene,
                                 camera_rules(&pipeline->caches[0]->settings).distance_scales, frame->batch);
    for (uint32_t i = 0; i < pipeline->passes.set_count; i++)
        target_frame_start(&frame->targets[i], pipeline->passes.sets[i], frame->batch, &world);
    bool ok = plan_cameras(pipeline, frame, scene, error) && plan_caches(pipeline, frame, scene, error);
    EACH_FEATURE (feature, pipeline, plan) {
        ok = ok && (*feature)->plan(*feature, frame, scene, error);
    }
    return ok && plan_queues(pipeline, scene, error);
}

bool pipeline_submit(Pipeline *pipeline, const Scene *scene, Error *error) {
    if (pipeline->submitted - pipeline->delivered == FRAMES_IN_FLIGHT && !deliver_oldest(pipeline, error))
        return false;
    Frame *frame = frame_at(pipeline, pipeline->submitted);
    if (!plan(pipeline, frame, scene, error))
        return false;
    launch(pipeline, frame, true);
    pipeline->submitted++;
    bool ok = gpu_ok(pipeline->gpu, error);
    EACH_FEATURE (feature, pipeline, needs_scene) {
        ok = ok && pipeline_drain(pipeline, error);
    }
    return ok;
}
