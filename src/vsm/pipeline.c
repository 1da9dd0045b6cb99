#include "vsm/pipeline.h"

#include "base/memory.h"
#include "vsm/frame_stats.h"
#include "vsm/passes.h"
#include "vsm/plan.h"

#include <assert.h>

// By then nearly every kernel has been used: the cache is first kept in the third frame.
#define REHEARSED_FRAMES 3

uint32_t pipeline_most_configurations(const GpuInfo *device, bool hardware_raster) {
    if (hardware_raster)
        return 1;
    return (uint32_t)MIN((device->max_uniform_bytes - sizeof(FrameUniforms)) / sizeof(Uniforms), MAX_CONFIGURATIONS);
}

// A second stream only adds work unless frames overlap. A profile wants each pass to have the device to itself.
static uint32_t streams_worth_having(Pipeline *pipeline) {
    bool overlaps = pipeline->gpu->uses_side_queue && pipeline->options.timing != GPU_TIME_PASSES;
    EACH_FEATURE (feature, pipeline, needs_scene) {
        overlaps = false;
    }
    EACH_FEATURE (feature, pipeline, extends_cameras) {
        overlaps = false;
    }
    return overlaps ? MAX_STREAMS : 1;
}

static bool reads_dynamic_layers(const PassList *list) {
    Resource layers = target_resource(list->sets[POOL_SET], R_DYNAMIC_LAYER);
    for (size_t i = 0; i < list->graph.pass_count; i++)
        if (list->graph.passes[i].live && !list->passes[i].by_leader && USES_HAS(list->passes[i].uses.reads, layers))
            return true;
    return false;
}

Pipeline *pipeline_create(Gpu *gpu, const Settings *configurations, size_t count, PipelineOptions options,
                          Feature *const *features, Observer observer) {
    assert(count <= pipeline_most_configurations(&gpu->info, options.hardware_raster));
    Pipeline *pipeline = NEW(Pipeline);
    pipeline->gpu = pipeline->passes.gpu = gpu;
    pipeline->options = options;
    pipeline->observer = observer;
    for (size_t i = 0; features[i]; i++) {
        assert(i < MAX_FEATURES);
        pipeline->features[i] = features[i];
    }
    uint32_t stream_count = pipeline->passes.stream_count = streams_worth_having(pipeline);
    pipeline->passes.wanted_counters = counters_with_inputs(options.counters);
    pipeline->cameras.set = pass_list_add_set(&pipeline->passes, "cameras", 1);
    TargetSet *pools = pass_list_add_set(&pipeline->passes, "pools", (uint32_t)count);
    passes_declare(pipeline);
    pipeline->reads_dynamic_layers = reads_dynamic_layers(&pipeline->passes);

    pipeline->gpu_scene = gpu_scene_create(gpu, stream_count);
    gpu_buffer_grow(gpu, &pipeline->halt, (MAX_STREAMS + 1) * sizeof(uint), "the halt words");
    for (uint32_t i = 0; i < count; i++)
        arrput(pipeline->caches, cache_create(pools, i, &configurations[i]));
    for (uint32_t ring_index = 0; ring_index < FRAMES_IN_FLIGHT; ring_index++) {
        Frame *frame = &pipeline->frames[ring_index];
        frame->pipeline = pipeline;
        frame->ring_index = ring_index;
        frame->batch = frame->streams[MAIN_STREAM].batch = gpu_batch_create(gpu, GPU_MAIN_QUEUE);
        if (stream_count > CAMERA_STREAM)
            frame->streams[CAMERA_STREAM].batch = gpu_batch_create(gpu, GPU_SIDE_QUEUE);
        for (size_t i = 0; i < count; i++)
            arrput(frame->caches, (CacheFrame){0});
    }
    return pipeline;
}

static bool wait_for(Frame *frame, Error *error) {
    Pipeline *pipeline = frame->pipeline;
    for (Stream stream = 0; stream < pipeline->passes.stream_count; stream++)
        gpu_batch_wait(frame->streams[stream].batch);
    return gpu_ok(pipeline->gpu, error);
}

static void free_frame(Frame *frame) {
    for (Stream stream = 0; stream < MAX_STREAMS; stream++)
        gpu_batch_free(frame->streams[stream].batch);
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
    // The camera stream sends the main one's data, and may be running alone if that one's submission has failed.
    for (int ring_index = 0; ring_index < FRAMES_IN_FLIGHT; ring_index++)
        wait_for(&pipeline->frames[ring_index], &(Error){0});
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

static GpuBatch *record(Frame *frame, Stream stream, bool from_start) {
    Pipeline *pipeline = frame->pipeline;
    if (pipeline->submitted < REHEARSED_FRAMES) {
        gpu_start_rehearsal(pipeline->gpu);
        frame_record(frame, stream, from_start);
        gpu_end_rehearsal(pipeline->gpu);
    }
    frame_record(frame, stream, from_start);
    return frame->streams[stream].batch;
}

static void report_spans(const Frame *frame, Stream stream) {
    const Observer *observer = &frame->pipeline->observer;
    size_t count;
    const GpuSpan *spans = gpu_batch_spans(frame->streams[stream].batch, &count);
    if (count && observer->on_spans)
        observer->on_spans(observer->context, frame->number, spans, count, frame->timed_for);
}

// Runs a stream of a frame until it is through: from where it halted, or from its start if an earlier halt kept it
// idle. Nothing else may be running.
static bool see_through(Frame *frame, Stream stream, bool was_idle, Error *error) {
    for (bool from_start = was_idle; from_start || frame_halted(frame, stream); from_start = false) {
        if (!from_start)
            frame_rewind(frame, stream);
        gpu_batch_submit(record(frame, stream, from_start), NULL);
        if (!wait_for(frame, error))
            return false;
        report_spans(frame, stream);
    }
    return true;
}

// A halt keeps the rest of its stream idle, in later frames too. One in the camera stream also keeps the main stream
// idle from its own frame on.
static bool recover(Pipeline *pipeline, Error *error) {
    for (uint64_t i = pipeline->delivered; i < pipeline->submitted; i++)
        if (!wait_for(frame_at(pipeline, i), error))
            return false;
    Frame *oldest = frame_at(pipeline, pipeline->delivered);
    bool main_was_idle = frame_halted(oldest, CAMERA_STREAM), cameras_were_idle = false;
    for (uint64_t i = pipeline->delivered; i < pipeline->submitted; i++) {
        bool halted = frame_halted(frame_at(pipeline, i), CAMERA_STREAM);
        if (!see_through(frame_at(pipeline, i), CAMERA_STREAM, cameras_were_idle, error))
            return false;
        cameras_were_idle |= halted;
    }
    if (!see_through(oldest, MAIN_STREAM, main_was_idle, error))
        return false;
    for (uint64_t i = pipeline->delivered + 1; i < pipeline->submitted; i++)
        gpu_batch_submit(record(frame_at(pipeline, i), MAIN_STREAM, true), NULL);
    return true;
}

static bool finish(Frame *frame, Error *error) {
    if (!wait_for(frame, error))
        return false;
    for (Stream stream = frame->pipeline->passes.stream_count; stream-- > 0;)
        report_spans(frame, stream);
    return (!frame_halted(frame, CAMERA_STREAM) && !frame_halted(frame, MAIN_STREAM)) ||
           recover(frame->pipeline, error);
}

static bool deliver_oldest(Pipeline *pipeline, Error *error) {
    Frame *frame = frame_at(pipeline, pipeline->delivered);
    if (!finish(frame, error))
        return false;
    pipeline->delivered++;
    for (Stream stream = 0; stream < pipeline->passes.stream_count; stream++)
        frame_note_counts(frame, stream);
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

bool pipeline_submit(Pipeline *pipeline, const Scene *scene, Error *error) {
    if (pipeline->submitted - pipeline->delivered == FRAMES_IN_FLIGHT && !deliver_oldest(pipeline, error))
        return false;
    Frame *frame = frame_at(pipeline, pipeline->submitted);
    if (!plan_frame(pipeline, frame, scene, error))
        return false;
    GpuBatch *cameras = pipeline->passes.stream_count > CAMERA_STREAM ? record(frame, CAMERA_STREAM, true) : NULL;
    gpu_batch_submit(record(frame, MAIN_STREAM, true), cameras);
    pipeline->submitted++;
    bool ok = gpu_ok(pipeline->gpu, error);
    EACH_FEATURE (feature, pipeline, needs_scene) {
        ok = ok && pipeline_drain(pipeline, error);
    }
    return ok;
}
