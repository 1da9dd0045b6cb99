#include "features/explain/attribution.h"

#include "base/memory.h"
#include "stats/evidence.h"
#include "vsm/passes.h"

_Static_assert(COUNTER_CAUSES_RECEIVER_MASK - COUNTER_CAUSES_CACHE_OFF + 1 == CAUSE_COUNT, "a cause has no bit");

// It sets `needs_scene`, so only one frame is ever in flight and nothing here is kept by Frame.ring_index.
typedef struct {
    Feature feature;
    Gpu *gpu;
    uint32_t queues[INVALIDATOR_KINDS];
    Resource work, causes;
    GpuBuffer draw_work[MAX_CONFIGURATIONS];
    GpuPlace cause_triangles; // CAUSE_COUNT words for each configuration
    Evidence evidence[MAX_CONFIGURATIONS];
    uint32_t uniforms; // the handle
} Attribution;

static void add_resources(Attribution *self, PassList *list) {
    TargetSet *pools = list->sets[POOL_SET];
    self->work = graph_add_resource(&list->graph, "explain", "draw_work", false);
    self->causes = graph_add_resource(&list->graph, "explain", "cause_triangles", false);
    pass_list_want(list, pools, self->work);
    pass_list_want(list, pools, self->causes);
    for (int kind = 0; kind < INVALIDATOR_KINDS; kind++) {
        self->queues[kind] = queues_add(&pools->queues, (QueueKind){sizeof(Invalidator), ITEM_THREADS});
        pass_list_want(list, pools, R_QUEUE(self->queues[kind]));
    }
}

static void add_passes(Feature *feature, PassList *list, InsertionPoint point) {
    Attribution *self = (Attribution *)feature;
    TargetSet *pools = list->sets[POOL_SET];
    if (point == AT_START)
        add_resources(self, list);
    if (point == BEFORE_MARKING)
        passes_add_invalidation_walk(
            list,
            (Pass){"features/explain/record_changes.comp", "explain", .index = self->queues[BY_CHANGE],
                   .uses = {.reads = {R_PAGE_TABLES, R_PAGES, R_HZB}, .fills = {R_QUEUE(self->queues[BY_CHANGE])}}});
    if (point != AFTER_DRAWING)
        return;
    pass_add(list, pools,
             (Pass){"features/explain/record_draws.comp", "explain", .index = self->queues[BY_DRAWING],
                    .size = ITEMS_OF(QUEUE_CANDIDATES),
                    .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_PAGES, R_REQUESTS},
                             .adds = {R_QUEUE(QUEUE_VISIBLE)},
                             .fills = {R_QUEUE(self->queues[BY_DRAWING])}}});
    pass_add(list, pools,
             (Pass){"features/explain/start_work.comp", "explain", .own_uniforms = &self->uniforms,
                    .size = ITEMS_OF(QUEUE_DRAWS), .uses = {.writes = {self->work}}});
    pass_add(list, pools,
             (Pass){"features/explain/sum_work.comp", "explain", .own_uniforms = &self->uniforms,
                    .size = ITEMS_OF(QUEUE_VISIBLE),
                    .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, R_INSTANCES},
                             .writes = {self->work},
                             .adds = {self->work, self->causes}}});
}

static bool plan(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    (void)scene, (void)error;
    ((Attribution *)feature)->cause_triangles =
        gpu_batch_zeros(frame->batch, arrlenu(frame->caches) * sizeof(uint[CAUSE_COUNT]));
    return true;
}

static GpuPlace causes_of(const Attribution *self, size_t configuration) {
    return gpu_place_after(self->cause_triangles, configuration * sizeof(uint[CAUSE_COUNT]));
}

static uint64_t work_bytes(const Frame *frame) {
    return (uint64_t)frame->targets[POOL_SET].set->queues.capacities[QUEUE_DRAWS] * sizeof(DrawWork);
}

static void bind(Feature *feature, Frame *frame) {
    Attribution *self = (Attribution *)feature;
    AttributionUniforms uniforms[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        gpu_buffer_reserve(self->gpu, &self->draw_work[i], work_bytes(frame), "a frame's work");
        uniforms[i] = (AttributionUniforms){self->draw_work[i].address, causes_of(self, i).address};
    }
    self->uniforms = gpu_batch_uniforms(frame->batch, uniforms, arrlenu(frame->caches) * sizeof *uniforms);
}

static void read_back(Feature *feature, Frame *frame) {
    Attribution *self = (Attribution *)feature;
    const Queues *queues = &frame->targets[POOL_SET].set->queues;
    for (uint32_t i = 0; i < arrlenu(frame->caches); i++) {
        Evidence *evidence = &self->evidence[i];
        for (int kind = 0; kind < INVALIDATOR_KINDS; kind++)
            evidence->invalidators[kind] =
                gpu_batch_read_back(frame->batch, queues_slice(queues, self->queues[kind], i),
                                    queues->capacities[self->queues[kind]] * sizeof(Invalidator));
        evidence->work = gpu_batch_read_back(frame->batch, gpu_place(&self->draw_work[i], 0), work_bytes(frame));
        evidence->cause_triangles = gpu_batch_read_back(frame->batch, causes_of(self, i), sizeof(uint[CAUSE_COUNT]));
    }
}

static void collect(Feature *feature, const Frame *frame, size_t configuration, FrameResult *result) {
    Attribution *self = (Attribution *)feature;
    const uint *counts = frame->targets[POOL_SET].results[configuration].queue_counts;
    const MapLabel *labels = frame->caches[configuration].labels;
    Evidence *evidence = &self->evidence[configuration];
    for (int kind = 0; kind < INVALIDATOR_KINDS; kind++)
        evidence->invalidator_counts[kind] = counts[self->queues[kind]];
    evidence->work_count = counts[QUEUE_DRAWS];
    arrclear(evidence->map_lights);
    for (size_t i = 0; i < arrlenu(labels); i++)
        arrput(evidence->map_lights, labels[i].light);
    result->evidence = evidence;
}

static void free_feature(Feature *feature) {
    Attribution *self = (Attribution *)feature;
    for (size_t i = 0; i < MAX_CONFIGURATIONS; i++) {
        gpu_buffer_free(self->gpu, &self->draw_work[i]);
        arrfree(self->evidence[i].map_lights);
    }
    free(self);
}

Feature *attribution_feature_create(Gpu *gpu) {
    Attribution *self = NEW(Attribution);
    self->feature = (Feature){.needs_verdicts = true,
                              .needs_scene = true,
                              .add_passes = add_passes,
                              .plan = plan,
                              .bind = bind,
                              .read_back = read_back,
                              .collect = collect,
                              .free = free_feature};
    self->gpu = gpu;
    return &self->feature;
}
