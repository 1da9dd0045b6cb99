#include "features/explain/attribution.h"

#include "base/memory.h"

_Static_assert(COUNTER_CAUSES_RECEIVER_MASK - COUNTER_CAUSES_CACHE_OFF + 1 == CAUSE_COUNT, "a cause has no bit");

static const uint32_t queues[NOTE_LIST_COUNT] = {QUEUE_CHANGE_NOTES, QUEUE_DRAW_NOTES, QUEUE_DRAW_NOTES + 1};

void noting_plan(CacheFrame *frame) {
    frame->pass.notes_variant = VARIANT_NOTES;
    frame->cause_triangles = gpu_batch_zeros(frame->pass.batch, CAUSE_COUNT * sizeof(uint));
}

static uint64_t work_bytes(const Cache *cache) {
    return (uint64_t)cache->canvas.capacities[QUEUE_DRAWS] * sizeof(DrawWork);
}

void noting_describe(CacheFrame *frame) {
    Cache *cache = frame->cache;
    gpu_buffer_grow(cache->canvas.gpu, &cache->draw_work, work_bytes(cache), "a frame's work");
    frame->pass.uniforms.noting = (Noting){cache->draw_work.address, frame->cause_triangles.address};
}

void noting_start_work(const CacheFrame *frame) {
    if (frame->pass.notes_variant)
        pass_each_item(&frame->pass, (Kernel){.shader = "features/explain/start_work.comp"}, QUEUE_DRAWS);
}

void noting_read_back(CacheFrame *frame) {
    GpuBatch *batch = frame->pass.batch;
    const RasterTarget *canvas = &frame->cache->canvas;
    Evidence *evidence = &frame->evidence;
    for (NoteList list = 0; list < NOTE_LIST_COUNT; list++)
        evidence->notes[list] = gpu_batch_read_back(batch, gpu_place(&canvas->queues[queues[list]], 0),
                                                    canvas->capacities[queues[list]] * sizeof(Note));
    evidence->work = gpu_batch_read_back(batch, gpu_place(&frame->cache->draw_work, 0), work_bytes(frame->cache));
    evidence->cause_triangles = gpu_batch_read_back(batch, frame->cause_triangles, CAUSE_COUNT * sizeof(uint));
}

const Evidence *noting_collect(CacheFrame *frame) {
    Evidence *evidence = &frame->evidence;
    for (NoteList list = 0; list < NOTE_LIST_COUNT; list++)
        evidence->note_counts[list] = frame->pass.result->queues[queues[list]].count;
    evidence->work_count = frame->pass.result->queues[QUEUE_DRAWS].count;
    arrclear(evidence->map_lights);
    for (size_t i = 0; i < arrlenu(frame->labels); i++)
        arrput(evidence->map_lights, frame->labels[i].light);
    return evidence;
}
