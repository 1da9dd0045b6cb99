#include "vsm/draw.h"

#include "vsm/frame.h"
#include "vsm/hardware.h"
#include "vsm/units.h"

// A resource that only a page pool has.
#define POOL(resource) ((Resource)(drawing->set->for_cameras ? R_NONE : (resource)))
// This round's queue, from the main round's.
#define THIS_ROUND(queue) ((queue) + round * QUEUES_PER_ROUND)

void draw_add(const Drawing *drawing, Pass pass) {
    pass.by_leader = true;
    pass.rules |= rule_of_round(pass.round) | flag_if(drawing->set->index == POOL_SET, RULE_DRAWING);
    pass_add(drawing->list, drawing->set, pass);
}

// A thread takes several chunks of instances, and each row of the dispatch one map.
static void cull_each_map(const Pass *pass, Frame *frame) {
    uint32_t chunks = MAX(frame_world(frame)->chunk_count, 1);
    uint32_t per_thread = pass->set->gpu->tuned_for_cpu ? 64 : chunks > 1024 ? 4 : 1;
    Dispatch dispatch = {groups_for(chunks, pass->threads * per_thread),
                         largest_count(frame, pass, OF_CONFIGURATION(target.map_count)), .index = per_thread};
    dispatch_add_for_active(frame, pass, dispatch, pass->set->index == POOL_SET ? frame->active_drawing : (Active){0},
                            0);
}

void draw_add_culling(const Drawing *drawing) {
    const Gpu *gpu = drawing->list->gpu;
    const char *stage = drawing->cull_stage;
    draw_add(
        drawing,
        (Pass){"cull/chunks.comp", stage, group_threads(gpu, 32), .add_dispatches = cull_each_map,
               .uses = {.reads = {R_CHUNKS, POOL(R_UNCACHED_RECTS), POOL(R_FLAG_PYRAMIDS), POOL(R_ACTIVE_DRAWING)},
                        .fills = {R_QUEUE(QUEUE_CHUNKS)}},
               .counts = COUNTERS(COUNTER_NANITE_VIEWS, COUNTER_NON_NANITE_TOTAL, COUNTER_NON_NANITE_FRUSTUM_CULLED,
                                  COUNTER_NON_NANITE_EMPTY_RECT_CULLED, COUNTER_NON_NANITE_PAGE_MASK_CULLED),
               .busy = true});
    draw_add(
        drawing,
        (Pass){"cull/instances.comp", stage, CHUNK_INSTANCES, .size = ITEMS_OF(QUEUE_CHUNKS),
               .uses = {.reads = {R_INSTANCES, R_GEOMETRY, POOL(R_UNCACHED_RECTS), POOL(R_FLAG_PYRAMIDS)},
                        .fills = {R_QUEUE(QUEUE_DRAWS), R_QUEUE(QUEUE_NODES), POOL(R_QUEUE(QUEUE_VISIBLE))}},
               .counts = COUNTERS(COUNTER_NANITE_INSTANCES, COUNTER_NON_NANITE_TOTAL, COUNTER_NON_NANITE_FRUSTUM_CULLED,
                                  COUNTER_NON_NANITE_EMPTY_RECT_CULLED, COUNTER_NON_NANITE_PAGE_MASK_CULLED),
               .busy = true});
    draw_add(drawing, (Pass){"cull/nodes.comp", stage, .size = ITEMS_OF(QUEUE_NODES),
                             .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, POOL(R_FLAG_PYRAMIDS)},
                                      .fills = {R_QUEUE(QUEUE_VISIBLE)}}});
    draw_add(drawing, (Pass){"cull/clusters.comp", stage, .variant = flag_if(drawing->hardware, VARIANT_HARDWARE),
                             .size = ITEMS_OF(QUEUE_VISIBLE),
                             .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, POOL(R_PAGE_TABLES), POOL(R_PAGES)},
                                      .writes = {POOL(R_QUEUE(QUEUE_VISIBLE))},
                                      .fills = {R_QUEUE(QUEUE_CANDIDATES), R_QUEUE(QUEUE_WIDE_CLUSTERS)}}});
    draw_add(drawing, (Pass){"cull/wide.comp", stage, group_threads(gpu, 64), .size = ITEMS_OF(QUEUE_WIDE_CLUSTERS),
                             .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), POOL(R_PAGE_TABLES), POOL(R_PAGES)},
                                      .fills = {R_QUEUE(QUEUE_CANDIDATES)}}});
}

static void add_occlusion(const Drawing *drawing, uint32_t round) {
    uint32_t variant =
        flag_if(drawing->hardware, VARIANT_HARDWARE) | flag_if(drawing->hardware || drawing->fates, VARIANT_FATES);
    draw_add(drawing,
             (Pass){"cull/occlude.comp", drawing->cull_stage, .variant = variant, .round = round,
                    .size = ITEMS_OF(QUEUE_CANDIDATES),
                    .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_HZB, POOL(R_PAGE_TABLES), POOL(R_PAGES)},
                             .writes = {R_QUEUE(QUEUE_CANDIDATES)},
                             .adds = {POOL(R_PAGES), POOL(R_QUEUE(QUEUE_VISIBLE)), POOL(R_QUEUE(QUEUE_OCCLUDER_PAGES))},
                             .fills = {R_QUEUE(THIS_ROUND(QUEUE_RASTER_JOBS))}}});
}

// A camera's sample has 64 bits, where the device can do that.
static bool has_wide_samples(const Drawing *drawing) {
    return drawing->set->for_cameras && drawing->list->gpu->info.has_int64_atomics;
}

// The three passes that write samples with atomics.
typedef struct {
    Pass small, masked, spans;
} Scatter;

static Scatter scatter_passes(const Drawing *drawing, uint32_t round) {
    const Gpu *gpu = drawing->list->gpu;
    bool int64 = has_wide_samples(drawing);
    Pass pass = {.stage = drawing->raster_stage,
                 .round = round,
                 .uses.adds = {R_DYNAMIC_LAYER, POOL(R_STATIC_LAYER)},
                 .busy = true};
    static const int counts[] = {COUNTER_WORK_TEXELS, COUNTER_WORK_MASKED_TRIANGLES, COUNTER_WORK_MASKED_TEXELS,
                                 COUNTER_COUNT};
    pass.counts = counts;
    Scatter scatter = {pass, pass, pass};

    scatter.small.shader = int64 ? "raster/clusters.comp.int64" : "raster/clusters.comp";
    scatter.small.threads = group_threads(gpu, CLUSTER_TRIANGLES);
    scatter.small.size = (PassSize)ITEMS_OF(THIS_ROUND(QUEUE_RASTER_JOBS));
    scatter.masked.shader = int64 ? "raster/masked.comp.int64" : "raster/masked.comp";
    scatter.masked.size = (PassSize)ITEMS_OF(THIS_ROUND(QUEUE_MASKED));
    scatter.masked.threads = group_threads(gpu, 64);
    scatter.masked.rules = RULE_ALPHA_MASKS;
    scatter.masked.follows_masks = true;
    scatter.small.uses.reads[1] = R_QUEUE(QUEUE_DRAWS);
    scatter.small.uses.reads[2] = scatter.masked.uses.reads[2] = R_GEOMETRY;
    scatter.spans.shader = int64 ? "raster/spans.comp.int64" : "raster/spans.comp";
    // The cameras have few spans, so the longest decides their time.
    scatter.spans.threads = group_threads(gpu, drawing->set->for_cameras ? 64 : 32);
    scatter.spans.size = (PassSize)ITEMS_OF(THIS_ROUND(QUEUE_SPANS));
    return scatter;
}

static void add_compute_rasterizer(const Drawing *drawing, uint32_t round) {
    bool tiled = drawing->set->tiled_samples != NEVER_TILED;
    Resource bin_counts = (Resource)(R_BIN_COUNTS + round);
    Scatter scatter = scatter_passes(drawing, round);
    Pass bin = {"raster/bin.comp",
                drawing->raster_stage,
                .variant = flag_if(tiled, VARIANT_TILED),
                .round = round,
                .follows_masks = true,
                .size = ITEMS_OF(THIS_ROUND(QUEUE_LARGE)),
                .uses = {.reads = {R_QUEUE(THIS_ROUND(QUEUE_RASTER_JOBS)), R_QUEUE(QUEUE_DRAWS), R_GEOMETRY},
                         .writes = {tiled ? R_QUEUE(THIS_ROUND(QUEUE_LARGE)) : R_NONE, tiled ? R_BINS : R_NONE},
                         .fills = {R_QUEUE(THIS_ROUND(QUEUE_SPANS)), R_QUEUE(THIS_ROUND(QUEUE_MASKED)),
                                   tiled ? R_QUEUE(THIS_ROUND(QUEUE_TILES)) : R_NONE, tiled ? bin_counts : R_NONE}}};
    if (drawing->list->gpu->tuned_for_cpu) {
        scatter.small.uses.fills[0] = R_QUEUE(THIS_ROUND(QUEUE_LARGE));
        draw_add(drawing, scatter.small);
        draw_add(drawing, bin);
    } else { // it bins the large triangles itself, and there are no tiles
        scatter.small.shader =
            has_wide_samples(drawing) ? "raster/clusters_and_bins.comp.int64" : "raster/clusters_and_bins.comp";
        scatter.small.follows_masks = true;
        scatter.small.uses.fills[0] = bin.uses.fills[0];
        scatter.small.uses.fills[1] = bin.uses.fills[1];
        draw_add(drawing, scatter.small);
    }
    draw_add(drawing, scatter.masked);
    draw_add(drawing, scatter.spans);
    if (tiled)
        draw_add(drawing, (Pass){"raster/tiles.comp", drawing->raster_stage, group_threads(drawing->list->gpu, 64),
                                 .round = round, .size = ITEMS_OF(THIS_ROUND(QUEUE_TILES)),
                                 .uses = {.reads = {R_QUEUE(THIS_ROUND(QUEUE_LARGE)), R_BINS, bin_counts,
                                                    R_DYNAMIC_LAYER, POOL(R_STATIC_LAYER)},
                                          .writes = {R_DYNAMIC_LAYER, POOL(R_STATIC_LAYER)},
                                          .clears = {bin_counts}},
                                 .counts = COUNTERS(COUNTER_WORK_TEXELS), .busy = true});
}

// Once the last round has judged its candidates. It shares a step with that round's rasterizer.
static void add_dirtying(const Drawing *drawing, uint32_t rules, uint32_t without_rules) {
    draw_add(
        drawing,
        (Pass){"cull/dirty_hidden.comp", drawing->cull_stage, .rules = rules, .without_rules = without_rules,
               .size = ITEMS_OF(QUEUE_CANDIDATES),
               .uses = {.reads = {R_QUEUE(QUEUE_VISIBLE)}, .writes = {R_QUEUE(QUEUE_CANDIDATES)}, .adds = {R_PAGES}}});
}

static void add_rasterizer(const Drawing *drawing, uint32_t round) {
    (drawing->hardware ? hardware_add_rasterizer : add_compute_rasterizer)(drawing, round);
}

void draw_add_main_pass(const Drawing *drawing) {
    add_occlusion(drawing, ROUND_MAIN);
    add_rasterizer(drawing, ROUND_MAIN);
}

void draw_add_post_pass(const Drawing *drawing) {
    draw_add_hzb(drawing, QUEUE_OCCLUDER_PAGES, RULE_POST_PASS);
    add_occlusion(drawing, ROUND_POST);
    if (!drawing->set->for_cameras)
        add_dirtying(drawing, RULE_POST_PASS, RULE_NON_NANITE_ROUND);
    add_rasterizer(drawing, ROUND_POST);
}

void draw_add_non_nanite_round(const Drawing *drawing) {
    add_occlusion(drawing, ROUND_NON_NANITE);
    add_dirtying(drawing, RULE_NON_NANITE_ROUND, 0);
    add_rasterizer(drawing, ROUND_NON_NANITE);
}

void draw_add_hzb(const Drawing *drawing, uint32_t queue, uint32_t rule) {
    Pass pass = {"finish/hzb.comp",
                 drawing->hzb_stage,
                 group_threads(drawing->list->gpu, 256),
                 .index = queue,
                 .rules = rule,
                 .size = ITEMS_OF(queue),
                 .uses = {.reads = {R_DYNAMIC_LAYER, POOL(R_STATIC_LAYER), POOL(R_PAGES)},
                          .writes = {R_HZB},
                          .adds = {POOL(R_PAGES)}},
                 .counts = COUNTERS(COUNTER_WORK_HZB_PAGES)};
    if (drawing->set->for_cameras)
        pass.size = (PassSize)GROUP_EACH(OF_CONFIGURATION(target.slot_count));
    draw_add(drawing, pass);
    pass.variant = VARIANT_MERGED;
    pass.rules |= RULE_MERGED_HZB;
    if (!drawing->set->for_cameras)
        draw_add(drawing, pass);
}

void draw_add_camera_payloads(const Drawing *drawing) {
    for (uint32_t round = ROUND_MAIN; round <= ROUND_POST && !drawing->list->gpu->info.has_int64_atomics; round++) {
        Scatter scatter = scatter_passes(drawing, round);
        Pass *passes[] = {&scatter.small, &scatter.masked, &scatter.spans};
        for (size_t i = 0; i < sizeof passes / sizeof *passes; i++) {
            passes[i]->variant = VARIANT_RESOLVE;
            passes[i]->uses.reads[0] = R_DYNAMIC_LAYER;
            draw_add(drawing, *passes[i]);
        }
    }
}
