#include "features/explain/attribution.h"

#include "base/memory.h"
#include "stats/evidence.h"
#include "vsm/map_space.h"
#include "vsm/passes.h"
#include "vsm/pipeline.h"

_Static_assert(COUNTER_CAUSES_RECEIVER_MASK - COUNTER_CAUSES_CACHE_OFF + 1 == CAUSE_COUNT, "a cause has no bit");

// It sets `needs_scene`, so only one frame is ever in flight and nothing here is kept by Frame.ring_index.
typedef struct {
    Feature feature;
    Gpu *gpu;
    uint32_t queues[INVALIDATOR_KINDS];
    Resource draws, pages, causes;
    GpuBuffer draw_work[MAX_CONFIGURATIONS], page_work[MAX_CONFIGURATIONS];
    GpuPlace cause_triangles; // CAUSE_COUNT words for each configuration
    Evidence evidence[MAX_CONFIGURATIONS];
    uint32_t uniforms; // the handle
} Attribution;

static void add_resources(Attribution *self, PassList *list) {
    TargetSet *pools = list->sets[POOL_SET];
    self->draws = graph_add_resource(&list->graph, "explain", "draw_work", false);
    self->pages = graph_add_resource(&list->graph, "explain", "page_work", false);
    self->causes = graph_add_resource(&list->graph, "explain", "cause_triangles", false);
    pass_list_want(list, pools, self->draws);
    pass_list_want(list, pools, self->pages);
    pass_list_want(list, pools, self->causes);
    for (int kind = 0; kind < INVALIDATOR_KINDS; kind++) {
        self->queues[kind] = queues_add(&pools->queues, (QueueKind){sizeof(Invalidator), ITEM_THREADS});
        pass_list_want(list, pools, R_QUEUE(self->queues[kind]));
    }
}

static void add(Attribution *self, PassList *list, Pass pass) {
    pass.stage = "explain";
    pass.own_uniforms = &self->uniforms;
    pass_add(list, list->sets[POOL_SET], pass);
}

static void add_weighing(Attribution *self, PassList *list) {
    add(self, list,
        (Pass){"features/explain/start_work.comp", .size = ITEMS_OF(QUEUE_DRAWS), .uses = {.writes = {self->draws}}});
    add(self, list,
        (Pass){"features/explain/start_pages.comp", .size = ITEMS_OF(QUEUE_REQUESTS),
               .uses = {.reads = {R_REQUESTS, R_STATIC_LAYER, R_DYNAMIC_LAYER}, .writes = {self->pages}}});
    add(self, list,
        (Pass){"features/explain/sum_work.comp", .size = ITEMS_OF(QUEUE_VISIBLE),
               .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, R_INSTANCES},
                        .writes = {R_QUEUE(QUEUE_VISIBLE)},
                        .adds = {self->draws, self->causes}}});
    add(self, list,
        (Pass){"features/explain/count_pages.comp", .size = ITEMS_OF(QUEUE_CANDIDATES),
               .uses = {.adds = {R_QUEUE(QUEUE_VISIBLE)}}});
    add(self, list,
        (Pass){"features/explain/weigh_triangles.comp", .size = ITEMS_OF(QUEUE_CANDIDATES),
               .uses = {.reads = {R_QUEUE(QUEUE_VISIBLE), R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, R_INSTANCES, R_PAGES,
                                  R_REQUESTS},
                        .adds = {self->draws, self->pages}}});
    for (uint32_t round = 0; round < ROUND_COUNT; round++)
        add(self, list,
            (Pass){"features/explain/weigh_texels.comp", .threads = group_threads(list->gpu, 128), .round = round,
                   .size = ITEMS_OF(QUEUE_RASTER_JOBS + round * QUEUES_PER_ROUND),
                   .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, R_PAGES, R_REQUESTS},
                            .adds = {self->draws, self->pages}}});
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
    add_weighing(self, list);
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

static uint64_t draw_bytes(const Frame *frame) {
    return (uint64_t)frame->targets[POOL_SET].set->queues.capacities[QUEUE_DRAWS] * sizeof(DrawWork);
}

static uint64_t page_bytes(const Frame *frame) {
    return (uint64_t)frame->targets[POOL_SET].set->queues.capacities[QUEUE_REQUESTS] * sizeof(PageWork);
}

static void bind(Feature *feature, Frame *frame) {
    Attribution *self = (Attribution *)feature;
    AttributionUniforms uniforms[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        gpu_buffer_reserve(self->gpu, &self->draw_work[i], draw_bytes(frame), "the work of a frame's draws");
        gpu_buffer_reserve(self->gpu, &self->page_work[i], page_bytes(frame), "the work of a frame's pages");
        uniforms[i] =
            (AttributionUniforms){self->draw_work[i].address, self->page_work[i].address, causes_of(self, i).address};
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
        evidence->draws = gpu_batch_read_back(frame->batch, gpu_place(&self->draw_work[i], 0), draw_bytes(frame));
        evidence->pages = gpu_batch_read_back(frame->batch, gpu_place(&self->page_work[i], 0), page_bytes(frame));
        evidence->cause_triangles = gpu_batch_read_back(frame->batch, causes_of(self, i), sizeof(uint[CAUSE_COUNT]));
    }
}

static void collect(Feature *feature, const Frame *frame, size_t configuration, FrameResult *result) {
    Attribution *self = (Attribution *)feature;
    const uint *counts = frame->targets[POOL_SET].results[configuration].queue_counts;
    const MapList *list = &frame->pipeline->caches[configuration]->lights.list;
    Evidence *evidence = &self->evidence[configuration];
    for (int kind = 0; kind < INVALIDATOR_KINDS; kind++)
        evidence->invalidator_counts[kind] = counts[self->queues[kind]];
    evidence->draw_count = counts[QUEUE_DRAWS];
    arrclear(evidence->maps);
    for (size_t i = 0; i < arrlenu(list->maps); i++)
        arrput(evidence->maps, ((MapEvidence){list->owners[i].light, list->maps[i].flags & MAP_PERSPECTIVE,
                                              map_to_world(&list->maps[i])}));
    result->evidence = evidence;
}

static void free_feature(Feature *feature) {
    Attribution *self = (Attribution *)feature;
    for (size_t i = 0; i < MAX_CONFIGURATIONS; i++) {
        gpu_buffer_free(self->gpu, &self->draw_work[i]);
        gpu_buffer_free(self->gpu, &self->page_work[i]);
        arrfree(self->evidence[i].maps);
    }
    free(self);
}

Feature *attribution_feature_create(Gpu *gpu) {
    Attribution *self = NEW(Attribution);
    self->feature = (Feature){.needs_fates = true,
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
