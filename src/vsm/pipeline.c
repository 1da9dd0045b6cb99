#include "vsm/pipeline.h"

#include "base/memory.h"
#include "features/explain/attribution.h"

// By then nearly every kernel has been used: the cache is first kept in the third frame.
#define REHEARSED_FRAMES 3

Pipeline *pipeline_create(Gpu *gpu, const Settings *configurations, size_t count, FrameOptions options,
                          Observer observer) {
    // Overdraw is counted from the compute rasterizer's items.
    options.hardware_raster &= options.inspect.picture.mode != PICTURE_OVERDRAW;
    Pipeline *pipeline = NEW(Pipeline);
    *pipeline = (Pipeline){.gpu = gpu,
                           .options = options,
                           .observer = observer,
                           .gpu_scene = gpu_scene_create(gpu),
                           .cameras = {.canvas = canvas_create(gpu, PHASE_CAMERA)}};
    gpu_buffer_grow(gpu, &pipeline->halt, sizeof(uint), "the halt flag");
    for (size_t i = 0; i < count; i++)
        arrput(pipeline->caches, cache_create(gpu, &configurations[i]));
    pipeline->inspector = inspector_create(gpu, options.inspect, count);
    for (int f = 0; f < FRAMES_IN_FLIGHT; f++) {
        Frame *frame = &pipeline->frames[f];
        frame->batch = gpu_batch_create(gpu);
        for (size_t i = 0; i < count; i++)
            arrput(frame->caches, (CacheFrame){.cache = pipeline->caches[i]});
        for (size_t i = 0; i < count; i++)
            arrput(frame->shadows, &frame->caches[i].pass);
    }
    return pipeline;
}

static void free_frame(Frame *frame) {
    gpu_batch_free(frame->batch);
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        arrfree(frame->caches[i].markings);
        arrfree(frame->caches[i].evidence.map_lights);
        map_labels_set(&frame->caches[i].labels, NULL, NULL);
    }
    arrfree(frame->caches);
    arrfree(frame->shadows);
    arrfree(frame->grids);
    inspection_free(&frame->inspection);
    free(frame->mark);
}

void pipeline_free(Pipeline *pipeline) {
    if (!pipeline)
        return;
    for (int f = 0; f < FRAMES_IN_FLIGHT; f++)
        free_frame(&pipeline->frames[f]);
    for (size_t i = 0; i < arrlenu(pipeline->caches); i++)
        cache_free(pipeline->caches[i]);
    arrfree(pipeline->caches);
    inspector_free(&pipeline->inspector);
    cameras_free(&pipeline->cameras);
    gpu_scene_free(&pipeline->gpu_scene);
    gpu_buffer_free(pipeline->gpu, &pipeline->halt);
    free(pipeline);
}

static Frame *frame_at(Pipeline *pipeline, uint64_t index) {
    return &pipeline->frames[index % FRAMES_IN_FLIGHT];
}

Frame *pipeline_last_frame(Pipeline *pipeline) {
    return frame_at(pipeline, pipeline->submitted - 1);
}

// The cameras' pass, then each configuration's, then those of verification, then NULL.
static Pass *pass_at(Frame *frame, size_t index) {
    size_t count = arrlenu(frame->shadows);
    if (index > count)
        return inspection_pass(&frame->inspection, index - count - 1);
    return index == 0 ? &frame->camera : frame->shadows[index - 1];
}

// Buffers' addresses are taken only here, so a frame that runs again finds them where they have grown to.
static void record(Pipeline *pipeline, Frame *frame, Phase from) {
    gpu_batch_begin(frame->batch, from == PHASE_BEGIN, pipeline->options.timing);
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        cache_describe(frame->caches[i].cache, &frame->caches[i].pass.uniforms);
    for (size_t i = 0; i < arrlenu(frame->caches) && pipeline->options.explain; i++)
        noting_describe(&frame->caches[i]);
    inspection_describe(&frame->inspection);
    Pass *pass;
    for (size_t i = 0; (pass = pass_at(frame, i)); i++) {
        gpu_scene_describe(&pipeline->gpu_scene, &pass->uniforms.world);
        pass->uniforms.halt = pipeline->halt.address;
        pass_begin(pass, from == PHASE_BEGIN);
    }
    sharing_describe(&frame->shared, from == PHASE_BEGIN);
    frame_record(frame, from, &pipeline->options);
}

static void launch(Pipeline *pipeline, Frame *frame, Phase from) {
    if (pipeline->submitted < REHEARSED_FRAMES) {
        gpu_start_rehearsal(pipeline->gpu);
        record(pipeline, frame, from);
        gpu_end_rehearsal(pipeline->gpu);
    }
    record(pipeline, frame, from);
    gpu_batch_submit(frame->batch);
}

static Phase halted_phase(Frame *frame) {
    Phase phase = PHASE_DONE;
    const Pass *pass;
    for (size_t i = 0; (pass = pass_at(frame, i)); i++) {
        Phase own = canvas_halted_phase(pass->canvas, pass->result, &pass->uniforms.target);
        phase = MIN(phase, own);
    }
    return phase;
}

// The first configuration to fill a queue halts the others before they find out that theirs is short too. So they
// all grow together; otherwise the frame would start again for each.
static Control control_with_peers_needs(Frame *frame, const Pass *pass) {
    Control control = *pass->result;
    const Pass *peer;
    for (size_t i = 0; (peer = pass_at(frame, i)); i++) {
        for (uint32_t queue = 0; queue < QUEUE_COUNT && peer->canvas->main_phase == pass->canvas->main_phase; queue++) {
            uint32_t needed = peer->result->queues[queue].count;
            if (needed > peer->uniforms.target.queue_capacity[queue])
                control.queues[queue].count = MAX(control.queues[queue].count, needed);
        }
    }
    return control;
}

// The frames behind a halted one did nothing.
static void resume(Pipeline *pipeline, Frame *frame, Phase phase) {
    for (uint64_t i = pipeline->delivered; i < pipeline->submitted; i++)
        gpu_batch_wait(frame_at(pipeline, i)->batch);
    const Pass *pass;
    for (size_t i = 0; (pass = pass_at(frame, i)); i++) {
        Control control = control_with_peers_needs(frame, pass);
        canvas_rewind(pass->canvas, &control, phase);
        gpu_write(pipeline->gpu, pass->control.place, &control, sizeof control);
    }
    gpu_write(pipeline->gpu, gpu_place(&pipeline->halt, 0), &(uint){0}, sizeof(uint));
    launch(pipeline, frame, phase);
}

static bool finish(Pipeline *pipeline, Frame *frame, Error *error) {
    bool resumed = false;
    for (;; resumed = true) {
        gpu_batch_wait(frame->batch);
        if (!gpu_ok(pipeline->gpu, error))
            return false;
        size_t count;
        const GpuSpan *spans = gpu_batch_spans(frame->batch, &count);
        if (count && pipeline->observer.on_spans)
            pipeline->observer.on_spans(pipeline->observer.context, frame->number, spans, count);
        Phase phase = halted_phase(frame);
        if (phase == PHASE_DONE)
            break;
        resume(pipeline, frame, phase);
    }
    for (uint64_t i = pipeline->delivered + 1; resumed && i < pipeline->submitted; i++)
        launch(pipeline, frame_at(pipeline, i), PHASE_BEGIN);
    return true;
}

static bool deliver_oldest(Pipeline *pipeline, Error *error) {
    Frame *frame = frame_at(pipeline, pipeline->delivered);
    if (!finish(pipeline, frame, error))
        return false;
    pipeline->delivered++;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const CacheFrame *cache = &frame->caches[i];
        FrameResult result = {.stats = frame_stats(frame, cache)};
        if (pipeline->options.log_pages)
            page_log_add(&cache->cache->page_log, cache->labels, cache->requests,
                         cache->pass.result->queues[QUEUE_REQUESTS].count, &result);
        if (pipeline->options.explain)
            result.evidence = noting_collect(&frame->caches[i]);
        inspection_collect(&frame->inspection, i, &result);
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
    cameras->shaded = inspector_looks_at(&pipeline->inspector, scene->frame);
    cameras_update(cameras, scene, camera_rules(&pipeline->caches[0]->settings), &pipeline->gpu_scene.totals);
    if (cameras_need_idle(cameras) && !pipeline_drain(pipeline, error))
        return false;
    frame->camera = cameras_plan(cameras, frame->batch, &pipeline->gpu_scene.totals);
    arrclear(frame->grids);
    for (size_t i = 0; i < arrlenu(cameras->grids); i++)
        arrput(frame->grids, cameras->grids[i].receivers);
    return true;
}

static bool plan_cache(Pipeline *pipeline, CacheFrame *cache, GpuBatch *batch, const Scene *scene, Error *error) {
    if ((cache_needs_idle(cache->cache) && !pipeline_drain(pipeline, error)) ||
        !cache_plan(cache, batch, scene, &pipeline->gpu_scene, &pipeline->cameras, error))
        return false;
    if (pipeline->options.log_pages)
        map_labels_set(&cache->labels, &cache->cache->lights.list, scene);
    if (pipeline->options.explain)
        noting_plan(cache);
    return true;
}

static bool plan(Pipeline *pipeline, Frame *frame, const Scene *scene, Error *error) {
    if (gpu_scene_needs_idle(&pipeline->gpu_scene, scene) && !pipeline_drain(pipeline, error))
        return false;
    gpu_batch_reset(frame->batch);
    frame->number = scene->frame;
    free(frame->mark);
    frame->mark = scene->mark ? copy_text(scene->mark) : NULL;
    World world = gpu_scene_plan(&pipeline->gpu_scene, scene, frame->batch);
    if (!plan_cameras(pipeline, frame, scene, error))
        return false;
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        if (!plan_cache(pipeline, &frame->caches[i], frame->batch, scene, error))
            return false;
    Planned planned = {scene, &pipeline->gpu_scene, &pipeline->cameras, world.update_count};
    if (!inspection_plan(&frame->inspection, &pipeline->inspector, frame->caches, &planned, error))
        return false;
    Pass *pass;
    for (size_t i = 0; (pass = pass_at(frame, i)); i++) {
        pass->uniforms.world = world;
        if (!pipeline->gpu->tuned_for_cpu)
            canvas_expect(pass->canvas, arrlenu(scene->instances), (uint64_t)pipeline->gpu_scene.totals.triangles);
        pass->has_masks = pipeline->gpu_scene.geometry.has_masks;
        pass->hardware_raster = pipeline->options.hardware_raster && i > 0;
    }
    frame->shared = sharing_plan(frame->caches, pipeline->options.counters_only);
    return true;
}

bool pipeline_submit(Pipeline *pipeline, const Scene *scene, Error *error) {
    if (pipeline->submitted - pipeline->delivered == FRAMES_IN_FLIGHT && !deliver_oldest(pipeline, error))
        return false;
    Frame *frame = frame_at(pipeline, pipeline->submitted);
    if (!plan(pipeline, frame, scene, error))
        return false;
    launch(pipeline, frame, PHASE_BEGIN);
    pipeline->submitted++;
    return gpu_ok(pipeline->gpu, error) && (!pipeline->options.explain || pipeline_drain(pipeline, error));
}
