#include "vsm/noise.h"

#include "base/memory.h"
#include "scene/noise.h"
#include "vsm/commands.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

#define QUADS_PER_GROUP 16384

typedef struct {
    const Frame *frame;
    const TargetFrame *target; // any of the stream's
    uint32_t step;
} Filling;

static void fill_part(Filling filling, GpuPlace start, uint64_t bytes) {
    const Frame *frame = filling.frame;
    Pass pass = {"scene/noise.comp", .threads = ITEM_THREADS, .set = filling.target->set};
    uint32_t seed = frame->pipeline->gpu->noise_seed * 0x9e3779b1U + (frame_world(frame)->tick << 20);
    Noise noise = {start.address, (uint32_t)(bytes / sizeof(uvec4)), seed};
    Dispatch dispatch = {.columns = groups_for(noise.count, QUADS_PER_GROUP),
                         .rows = 1,
                         .configurations = 1,
                         .list = frame->all_configurations,
                         .pass = &pass,
                         .own_uniforms = gpu_batch_uniforms(filling.target->batch, &noise, sizeof noise)};
    dispatch_record(frame, &dispatch, filling.step);
}

static void fill(Filling filling, const GpuBuffer *buffer) {
    fill_part(filling, gpu_place(buffer, 0), buffer->size);
}

static void fill_set(Filling filling, const TargetSet *set) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        fill(filling, &set->queues.buffers[queue]);
    fill(filling, &set->queues.rows);
    for (size_t n = 0; n < arrlenu(set->targets); n++)
        fill(filling, &set->targets[n].bins);
    if (set->for_cameras && set->targets->layers[LAYER_DYNAMIC].size)
        fill_part(filling, target_dynamic_layer(set, 0, filling.frame->ring_index),
                  (uint64_t)set->targets->slot_count * PAGE_TEXELS * sizeof(uvec2));
}

void noise_record(const Frame *frame, Stream stream, uint32_t step) {
    const Pipeline *pipeline = frame->pipeline;
    bool has_cameras = pipeline->passes.sets[CAMERA_SET]->stream == stream;
    Filling filling = {frame, &frame->targets[has_cameras ? CAMERA_SET : POOL_SET], step};
    gpu_batch_stage(filling.target->batch, "noise");
    for (uint32_t i = 0; i < pipeline->passes.set_count; i++)
        if (pipeline->passes.sets[i]->stream == stream)
            fill_set(filling, pipeline->passes.sets[i]);
    fill(filling, &pipeline->gpu_scene.before[stream]);
    for (size_t i = 0; i < arrlenu(pipeline->caches) && stream == MAIN_STREAM; i++) {
        const Cache *cache = pipeline->caches[i];
        const GpuBuffer *buffers[] = {&cache->requests, &cache->lists, &cache->page_keys, &cache->request_keys};
        for (size_t n = 0; n < COUNT_OF(buffers); n++)
            fill(filling, buffers[n]);
    }
    gpu_batch_barrier(filling.target->batch);
}
