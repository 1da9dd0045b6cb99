#include "vsm/plan.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "vsm/frame_stats.h"

#define FRAMES_ALL_TIMED 32
#define TIMING_PERIOD 11 // a prime, so that it is out of step with what recurs in a trace

static bool plan_cameras(Pipeline *pipeline, Frame *frame, const Scene *scene, Error *error) {
    Cameras *cameras = &pipeline->cameras;
    cameras->every_pixel = false;
    EACH_FEATURE (feature, pipeline, needs_every_pixel) {
        cameras->every_pixel |= (*feature)->needs_every_pixel(*feature, scene->frame);
    }
    cameras_update(cameras, scene, camera_rules(&pipeline->caches[0]->settings), &pipeline->gpu_scene.totals);
    if (cameras_need_idle(cameras) && !pipeline_drain(pipeline, error))
        return false;
    cameras_plan(cameras, &frame->targets[CAMERA_SET], &pipeline->gpu_scene);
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

static bool feature_needs_drawing(Pipeline *pipeline, size_t configuration) {
    bool needed = false;
    EACH_FEATURE (feature, pipeline, needs_drawing) {
        needed |= (*feature)->needs_drawing(*feature, configuration);
    }
    return needed;
}

static bool must_draw(Pipeline *pipeline, size_t configuration) {
    const PipelineOptions *options = &pipeline->options;
    return options->needs_depths || options->log == LOG_PAGE_STATES || counters_need_drawing(&options->counters) ||
           feature_needs_drawing(pipeline, configuration);
}

// The frame before a wanted one is drawn in full, since its depths decide which round draws what.
static uint32_t skipping_rules(Pipeline *pipeline, size_t configuration, int64_t frame) {
    const Observer *observer = &pipeline->observer;
    bool leads_in = observer->is_wanted && !observer->is_wanted(observer->context, frame) &&
                    !observer->is_wanted(observer->context, frame + 1) &&
                    !feature_needs_drawing(pipeline, configuration);
    return flag_if(leads_in, RULE_LEAD_IN) |
           flag_if(!pipeline->options.draws_in_full && !pipeline->reads_dynamic_layers, RULE_DYNAMIC_UNREAD);
}

typedef struct {
    Pipeline *pipeline;
    const Scene *scene;
    Error *errors; // by configuration
} LightsUpdate;

static void update_lights_of(void *context, size_t configuration) {
    const LightsUpdate *update = context;
    cache_update_lights(update->pipeline->caches[configuration], update->scene, update->pipeline->gpu_scene.tick,
                        &update->errors[configuration]);
}

static bool update_lights(Pipeline *pipeline, const Scene *scene, Error *error) {
    size_t count = arrlenu(pipeline->caches), first_failed = 0;
    Error *errors = NEW_ARRAY(Error, count);
    parallel_for(count, update_lights_of, &(LightsUpdate){pipeline, scene, errors});
    while (first_failed < count && errors[first_failed].status == STATUS_OK)
        first_failed++;
    if (first_failed < count)
        *error = errors[first_failed];
    free(errors);
    return first_failed == count;
}

static const Cache *earlier_twin(Cache *const *caches, size_t configuration) {
    for (size_t i = 0; i < configuration; i++)
        if (caches_have_same_maps(caches[i], caches[configuration]))
            return caches[i];
    return NULL;
}

static bool plan_caches(Pipeline *pipeline, Frame *frame, const Scene *scene, Error *error) {
    TargetFrame *pools = &frame->targets[POOL_SET];
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        pipeline->caches[i]->lights.lists_distant = false;
    EACH_FEATURE (feature, pipeline, direct_lights) {
        if (!(*feature)->direct_lights(*feature, frame, scene, error))
            return false;
    }
    if (!update_lights(pipeline, scene, error))
        return false;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        Cache *cache = pipeline->caches[i];
        cache->draws = must_draw(pipeline, i);
        if ((cache_needs_idle(cache) && !pipeline_drain(pipeline, error)) ||
            !cache_plan(cache, &frame->caches[i], pools, frame->batch, earlier_twin(pipeline->caches, i),
                        &pipeline->gpu_scene, error))
            return false;
        pool_uniforms(frame, i)->rules.flags |= skipping_rules(pipeline, i, scene->frame);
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
    uint32_t rules = pipeline->gpu_scene.geometry.mask_rules |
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

// Timing a frame's stages slows a GPU by up to a third, so a long run times only a sample.
static uint32_t frames_timed_by_next(const Pipeline *pipeline) {
    if (pipeline->options.timing == GPU_UNTIMED)
        return 0;
    if (pipeline->passes.stream_count == 1 || pipeline->submitted < FRAMES_ALL_TIMED)
        return 1;
    return (pipeline->submitted - FRAMES_ALL_TIMED) % TIMING_PERIOD == TIMING_PERIOD / 2 ? TIMING_PERIOD : 0;
}

bool plan_frame(Pipeline *pipeline, Frame *frame, const Scene *scene, Error *error) {
    if (gpu_scene_needs_idle(&pipeline->gpu_scene, scene) && !pipeline_drain(pipeline, error))
        return false;
    for (Stream stream = 0; stream < pipeline->passes.stream_count; stream++)
        gpu_batch_reset(frame->streams[stream].batch);
    frame->number = scene->frame;
    frame->timed_for = frames_timed_by_next(pipeline);
    free(frame->mark);
    frame->mark = scene->mark ? copy_text(scene->mark) : NULL;
    // The scene's changes go with the cameras, which are first to need them.
    TargetSet *const *sets = pipeline->passes.sets;
    World world =
        gpu_scene_plan(&pipeline->gpu_scene, scene, camera_rules(&pipeline->caches[0]->settings).distance_scales,
                       frame->streams[sets[CAMERA_SET]->stream].batch);
    uint64_t revealed[MAX_STREAMS] = {0};
    for (Stream stream = 0; stream < pipeline->passes.stream_count && world.most_revealed; stream++)
        revealed[stream] =
            gpu_batch_zeros(frame->streams[stream].batch, (1 + (size_t)world.most_revealed) * sizeof(uint)).address;
    for (uint32_t i = 0; i < pipeline->passes.set_count; i++) {
        world.revealed = revealed[sets[i]->stream];
        target_frame_start(&frame->targets[i], sets[i], frame->streams[sets[i]->stream].batch, &world);
    }
    bool ok = plan_cameras(pipeline, frame, scene, error) && plan_caches(pipeline, frame, scene, error);
    EACH_FEATURE (feature, pipeline, plan) {
        ok = ok && (*feature)->plan(*feature, frame, scene, error);
    }
    return ok && plan_queues(pipeline, scene, error);
}
