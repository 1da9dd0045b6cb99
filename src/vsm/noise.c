#include "vsm/noise.h"

#include "base/memory.h"
#include "scene/noise.h"
#include "vsm/commands.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

#define QUADS_PER_GROUP 16384

static void fill(const Frame *frame, uint32_t step, const GpuBuffer *buffer) {
    Pass pass = {"scene/noise.comp", .threads = ITEM_THREADS, .set = frame->targets[CAMERA_SET].set};
    uint32_t seed = frame->pipeline->gpu->noise_seed * 0x9e3779b1U + (frame_world(frame)->tick << 20);
    Noise noise = {buffer->address, (uint32_t)(buffer->size / sizeof(uvec4)), seed};
    Dispatch dispatch = {.columns = groups_for(noise.count, QUADS_PER_GROUP),
                         .rows = 1,
                         .configurations = 1,
                         .pass = &pass,
                         .own_uniforms = gpu_batch_uniforms(frame->batch, &noise, sizeof noise)};
    dispatch_record(frame, &dispatch, step);
}

void noise_record(const Frame *frame, uint32_t step) {
    const Pipeline *pipeline = frame->pipeline;
    gpu_batch_stage(frame->batch, "noise");
    for (uint32_t i = 0; i < pipeline->passes.set_count; i++) {
        const TargetSet *set = pipeline->passes.sets[i];
        for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
            fill(frame, step, &set->queues.buffers[queue]);
        fill(frame, step, &set->queues.rows);
        for (size_t n = 0; n < arrlenu(set->targets); n++)
            fill(frame, step, &set->targets[n].bins);
    }
    fill(frame, step, &pipeline->passes.sets[CAMERA_SET]->targets->layers[LAYER_DYNAMIC]);
    fill(frame, step, &pipeline->gpu_scene.before);
    for (size_t i = 0; i < arrlenu(pipeline->caches); i++) {
        const Cache *cache = pipeline->caches[i];
        const GpuBuffer *buffers[] = {&cache->requests, &cache->lists, &cache->page_keys, &cache->request_keys};
        for (size_t n = 0; n < COUNT_OF(buffers); n++)
            fill(frame, step, buffers[n]);
    }
    gpu_batch_barrier(frame->batch);
}
