// A frame, pass by pass. Section numbers are those of docs/model.md.
#include "vsm/passes.h"

#include "base/memory.h"
#include "vsm/draw.h"
#include "vsm/units.h"

static void add_features(Pipeline *pipeline, InsertionPoint point) {
    EACH_FEATURE (feature, pipeline, add_passes) {
        (*feature)->add_passes(*feature, &pipeline->passes, point);
    }
}

static void clear_each_grid(const Pass *pass, Frame *frame) {
    for (uint32_t i = 0; i < arrlenu(frame->grids); i++) {
        const Receivers *grid = &frame->grids[i].receivers;
        dispatch_add(frame, pass, (Dispatch){grid->pages_in_row, groups_for(grid->size.y, PAGE_SIZE), .index = i});
    }
}

// Brings the copy of the scene that the set uses up to date.
static void add_scene(PassList *list, TargetSet *set) {
    pass_add(list, set,
             (Pass){"scene/update_instances.comp", "scene", .once = true, .size = THREAD_EACH(OF_WORLD(update_count)),
                    .uses = {.reads = {R_INSTANCES}, .writes = {R_INSTANCES, R_OLD_INSTANCES}}});
    pass_add(list, set,
             (Pass){"scene/pose.comp", "scene", group_threads(list->gpu, 128), .once = true,
                    .size = GROUP_EACH(OF_WORLD(pose_job_count)),
                    .uses = {.reads = {R_GEOMETRY}, .writes = {R_GEOMETRY}}});
    pass_add(list, set,
             (Pass){"scene/refit_chunks.comp", "scene", CHUNK_INSTANCES, .once = true,
                    .size = GROUP_EACH(OF_WORLD(stale_chunk_count)),
                    .uses = {.reads = {R_INSTANCES}, .writes = {R_CHUNKS}}});
    pass_add(list, set,
             (Pass){"scene/choose_lods.comp", "scene", .once = true, .size = THREAD_EACH(OF_WORLD(choice_count)),
                    .uses = {.reads = {R_INSTANCES, R_CHUNKS, R_GEOMETRY},
                             .writes = {R_INSTANCES, R_REVEALED},
                             .adds = {R_CHUNKS}}});
}

// 4.2, 4.5 and 7.1.
static void add_carrying_over(PassList *list, TargetSet *pools) {
    uint32_t threads = group_threads(list->gpu, 256);
    pass_add(list, pools,
             (Pass){"allocate/clear_tables.comp", "scene", threads,
                    .size = GROUP_EACH(OF_CONFIGURATION(paging.table_clear_count)),
                    .uses = {.clears = {R_PAGE_TABLES, R_FLAG_PYRAMIDS, R_REQUEST_BITS, R_RECEIVER_MASKS}}});
    pass_add(list, pools,
             (Pass){"allocate/update_addresses.comp", "scene",
                    .size = THREAD_EACH(OF_CONFIGURATION(paging.previous_slot_count)),
                    .uses = {.reads = {R_PAGES},
                             .writes = {R_PAGES},
                             .clears = {R_FLAG_PYRAMIDS, R_REUSED_STORAGE},
                             .adds = {R_RESIDENT_RECTS}},
                    .counts = COUNTERS(COUNTER_LRU_DROPPED)});
    pass_add(list, pools,
             (Pass){"allocate/dynamic_resolution.comp", "scene", .threads = 1, .size = ONE_GROUP,
                    .uses = {.reads = {R_FEEDBACK}, .writes = {R_FEEDBACK}},
                    .counts = COUNTERS(COUNTER_RESOLUTION_GLOBAL_BIAS)});
    pass_add(list, pools,
             (Pass){"allocate/move_tables.comp", "scene", threads,
                    .size = GROUP_EACH(OF_CONFIGURATION(paging.table_move_count)),
                    .uses = {.reads = {R_PAGE_TABLES}, .writes = {R_PAGE_TABLES}, .adds = {R_REUSED_STORAGE}}});
}

// Only for the configurations that have changes: one that draws nothing has none.
static void each_change_and_map(const Pass *pass, Frame *frame) {
    uint32_t per_thread = pass->set->gpu->tuned_for_cpu ? 32 : configuration_count(pass->set) > 4 ? 4 : 1;
    Dispatch each[MAX_CONFIGURATIONS];
    for (uint32_t i = 0; i < configuration_count(pass->set); i++) {
        const Paging *paging = &pool_uniforms(frame, i)->paging;
        each[i] = (Dispatch){groups_for(paging->invalidation_count, pass->threads * per_thread),
                             paging->cached_map_count, .index = per_thread};
    }
    dispatch_add_grouped(frame, pass, each);
}

static void each_map_and_revealed_caster(const Pass *pass, Frame *frame) {
    uint32_t most = largest_count(frame, pass, OF_WORLD(most_revealed));
    dispatch_add(frame, pass,
                 (Dispatch){.columns = groups_for(most, REVEALED_PER_GROUP),
                            .rows = largest_count(frame, pass, OF_CONFIGURATION(paging.cached_map_count))});
}

// 6.5 and 8.2.
static void add_invalidation(PassList *list, TargetSet *pools) {
    pass_add(list, pools,
             (Pass){"invalidate/instances.comp", "invalidate", group_threads(list->gpu, ITEM_THREADS),
                    .add_dispatches = each_change_and_map,
                    .uses = {.reads = {R_INSTANCES, R_OLD_INSTANCES, R_RESIDENT_RECTS},
                             .fills = {R_QUEUE(QUEUE_INVALIDATIONS), R_QUEUE(QUEUE_WIDE_INVALIDATIONS)}}});
    pass_add(list, pools,
             (Pass){"invalidate/revealed.comp", "invalidate", .rules = RULE_DRAWING,
                    .add_dispatches = each_map_and_revealed_caster,
                    .uses = {.reads = {R_INSTANCES, R_REVEALED, R_RESIDENT_RECTS},
                             .fills = {R_QUEUE(QUEUE_INVALIDATIONS), R_QUEUE(QUEUE_WIDE_INVALIDATIONS)}}});
    Pass pages = {"invalidate/pages.comp", "invalidate", .uses = {.reads = {R_PAGE_TABLES, R_HZB}, .adds = {R_PAGES}}};
    passes_add_invalidation_walk(list, pages);
}

void passes_add_invalidation_walk(PassList *list, Pass pass) {
    pass.size = (PassSize)ITEMS_OF(QUEUE_INVALIDATIONS);
    pass_add(list, list->sets[POOL_SET], pass);
    pass.size = (PassSize)ITEMS_OF(QUEUE_WIDE_INVALIDATIONS);
    pass.threads = group_threads(list->gpu, 64);
    pass.variant = VARIANT_WIDE;
    pass_add(list, list->sets[POOL_SET], pass);
}

static void add_cameras(PassList *list, TargetSet *cameras) {
    Drawing drawing = {list, cameras, .cull_stage = "camera", .raster_stage = "camera", .hzb_stage = "camera"};
    pass_add(list, cameras,
             (Pass){"camera/clear.comp", "camera", group_threads(list->gpu, 256), .add_dispatches = clear_each_grid,
                    .uses = {.writes = {R_DYNAMIC_LAYER}}});
    draw_add_culling(&drawing);
    draw_add_main_pass(&drawing);
    draw_add_post_pass(&drawing);
    draw_add_camera_payloads(&drawing);
}

// From request bits to a list in address order.
static void add_listing(PassList *list, TargetSet *pools) {
    pass_add(list, pools,
             (Pass){"allocate/place_requests.comp", "allocate", most_group_threads(list->gpu), .size = ONE_GROUP,
                    .uses = {.reads = {R_VIEW_REQUESTS, R_FEEDBACK},
                             .writes = {R_VIEW_REQUESTS, R_FEEDBACK},
                             .fills = {R_QUEUE(QUEUE_REQUESTED_VIEWS), R_QUEUE(QUEUE_REQUESTS)}}});
    pass_add(list, pools,
             (Pass){"allocate/gather.comp", "allocate", group_threads(list->gpu, 256),
                    .size = ITEMS_OF(QUEUE_REQUESTED_VIEWS),
                    .uses = {.reads = {R_VIEW_REQUESTS, R_REQUEST_BITS},
                             .writes = {R_QUEUE(QUEUE_REQUESTS)},
                             .clears = {R_REQUEST_BITS}}});
}

// 4.1 to 4.8.
static void add_allocation(PassList *list, TargetSet *pools) {
    pass_add(list, pools,
             (Pass){"allocate/look_up.comp", "allocate", .size = ITEMS_OF(QUEUE_REQUESTS),
                    .uses = {.reads = {R_PAGE_TABLES, R_RECEIVER_MASKS, R_PAGES}, .writes = {R_REQUESTS, R_PAGES}},
                    .counts = COUNTERS(COUNTER_PAGES_REQUESTED, COUNTER_PAGES_COARSE, COUNTER_LRU_REVIVED)});
    pass_add(list, pools,
             (Pass){"allocate/clear_masks.comp", "allocate", .size = ITEMS_OF(QUEUE_REQUESTS),
                    .uses = {.clears = {R_RECEIVER_MASKS}}});
    pass_add(
        list, pools,
        (Pass){"allocate/allocate.comp", "allocate", most_group_threads(list->gpu), .size = ONE_GROUP,
               .uses = {.reads = {R_QUEUE(QUEUE_REQUESTS), R_REQUESTS, R_PAGES, R_LISTS, R_PAGE_KEYS, R_REQUEST_KEYS},
                        .writes = {R_REQUESTS, R_PAGES, R_PAGE_TABLES, R_LISTS, R_PAGE_KEYS, R_REQUEST_KEYS}},
               .counts = COUNTERS(COUNTER_PAGES_POOL, COUNTER_LRU_RETAINED, COUNTER_LRU_FREE, COUNTER_LRU_EXPIRED)});
    pass_add(list, pools,
             (Pass){"allocate/commit.comp", "allocate", .size = ITEMS_OF(QUEUE_REQUESTS),
                    .uses = {.reads = {R_REQUESTS, R_PAGES, R_PAGE_TABLES},
                             .writes = {R_REQUESTS, R_PAGES, R_PAGE_TABLES},
                             .adds = {R_FLAG_PYRAMIDS, R_UNCACHED_RECTS}},
                    .counts = COUNTERS(COUNTER_PAGES_MAPPED, COUNTER_PAGES_OVERFLOW, COUNTER_PAGES_NEW,
                                       COUNTER_PAGES_STATIC_CACHED, COUNTER_PAGES_STATIC_INVALIDATED,
                                       COUNTER_PAGES_DYNAMIC_CACHED, COUNTER_PAGES_DYNAMIC_INVALIDATED,
                                       COUNTER_PAGES_CLEARED, COUNTER_PAGES_SEEDED, COUNTER_PAGES_INITIALIZED,
                                       COUNTER_PAGES_DEFERRED, COUNTER_LRU_EVICTED, COUNTER_LRU_CHURN, EVERY_CAUSE)});
}

// 4.8, and 5 to 7.
static void add_shadow_depths(const Drawing *drawing) {
    uint32_t page_threads = group_threads(drawing->list->gpu, 512);
    draw_add(drawing, (Pass){"allocate/select_pages.comp", drawing->cull_stage, .size = ITEMS_OF(QUEUE_REQUESTS),
                             .uses = {.reads = {R_REQUESTS, R_ACTIVE_DRAWING},
                                      .adds = {R_QUEUE(QUEUE_CLEARS), R_QUEUE(QUEUE_FINISHED_PAGES)}}});
    draw_add_culling(drawing);
    draw_add(drawing, (Pass){"allocate/initialize_pages.comp", "clear", page_threads, .size = ITEMS_OF(QUEUE_CLEARS),
                             .uses = {.reads = {R_STATIC_LAYER}, .writes = {R_STATIC_LAYER, R_DYNAMIC_LAYER}}});
    draw_add_main_pass(drawing);
    draw_add_post_pass(drawing);
    draw_add_hzb(drawing, QUEUE_FINISHED_PAGES, RULE_BUILD_HZB);
    draw_add_non_nanite_round(drawing);
    draw_add(drawing, (Pass){"finish/merge.comp", "merge", page_threads, .size = ITEMS_OF(QUEUE_FINISHED_PAGES),
                             .uses = {.reads = {R_PAGES, R_STATIC_LAYER, R_DYNAMIC_LAYER}, .writes = {R_DYNAMIC_LAYER}},
                             .counts = COUNTERS(COUNTER_PAGES_MERGED)});
    draw_add(drawing, (Pass){"finish/tally.comp", "merge", .size = ITEMS_OF(QUEUE_VISIBLE),
                             .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, R_INSTANCES}},
                             .counts = COUNTERS(COUNTER_NON_NANITE_PAGE_MASK_CULLED, COUNTER_NON_NANITE_HZB_CULLED,
                                                COUNTER_NON_NANITE_DRAWN, COUNTER_NON_NANITE_LARGE_JOBS,
                                                COUNTER_NANITE_CLUSTERS_MAIN, COUNTER_NANITE_CLUSTERS_POST,
                                                COUNTER_NANITE_CLUSTERS_HZB_CULLED, COUNTER_NANITE_CLUSTERS_SMALL,
                                                COUNTER_NANITE_CLUSTERS_LARGE, COUNTER_WORK_STATIC_TRIANGLES,
                                                COUNTER_WORK_DYNAMIC_TRIANGLES, COUNTER_WORK_DEFORMING_TRIANGLES)});
}

void passes_declare(Pipeline *pipeline) {
    PassList *list = &pipeline->passes;
    TargetSet *cameras = list->sets[CAMERA_SET], *pools = list->sets[POOL_SET];
    Drawing shadows = {
        list, pools, "shadow_cull", "shadow_raster", "hzb", .hardware = pipeline->options.hardware_raster};
    EACH_FEATURE (feature, pipeline, needs_fates) {
        shadows.fates = true;
    }

    add_features(pipeline, AT_START);
    add_scene(list, cameras);
    if (pools->stream != cameras->stream)
        add_scene(list, pools);
    add_carrying_over(list, pools);
    add_invalidation(list, pools);
    add_cameras(list, cameras);
    add_features(pipeline, BEFORE_MARKING);
    marking_add_passes(list);
    add_features(pipeline, AFTER_MARKING);
    add_listing(list, pools);
    add_allocation(list, pools);
    add_features(pipeline, AFTER_ALLOCATION);
    add_shadow_depths(&shadows);
    add_features(pipeline, AFTER_DRAWING);
    pass_add(list, pools,
             (Pass){"finish/hash_depth.comp", "hash_depth", group_threads(list->gpu, 256),
                    .size = GROUP_EACH(OF_CONFIGURATION(target.slot_count)),
                    .uses = {.reads = {R_PAGES, R_DYNAMIC_LAYER}, .adds = {R_DEPTH_HASH}}});

    if (pipeline->options.counters.depth_hash)
        pass_list_want(list, pools, R_DEPTH_HASH);
    if (pipeline->options.log != LOG_NOTHING)
        pass_list_want(list, pools, pipeline->options.log == LOG_REQUESTS ? R_QUEUE(QUEUE_REQUESTS) : R_REQUESTS);
    pass_list_finish(list);
}
