#include "features/verify/verifier.h"

#include "base/memory.h"
#include "features/verify/blames.h"
#include "stats/identities.h"
#include "vsm/draw.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

_Static_assert(offsetof(VerifyUniforms, shading) == offsetof(ProjectionUniforms, shading), "judge.comp is given both");
_Static_assert(sizeof(VerifyUniforms) <= sizeof(Uniforms), "that limits the number of configurations");

static const char *const invariants[BROKEN_KINDS] = {
    [BROKEN_LISTS] = "every physical page is in exactly one list, that of its state",
    [BROKEN_TABLES] = "page tables and physical pages agree",
    [BROKEN_PYRAMIDS] = "flag pyramids cover their pages",
    [BROKEN_REQUESTS] = "every mapped page serves a request",
};

// No frame is in flight when the pool's size has changed.
static void follow_sizes(Verifier *self, Frame *frame, uint32_t configuration) {
    Gpu *gpu = self->scratch->gpu;
    Audit *audit = &self->audits[configuration];
    uint32_t slots = pool_uniforms(frame, configuration)->target.slot_count;
    if (self->scratch->targets[configuration].slot_count != slots)
        target_resize(self->scratch, configuration, slots, true);
    const Pipeline *pipeline = frame->pipeline;
    gpu_buffer_grow(gpu, &audit->fresh_tables, pipeline->caches[configuration]->lights.list.tables.end * sizeof(uint),
                    "verification");
    gpu_buffer_grow(gpu, &audit->fresh_pages, slots * sizeof(PhysicalPage), "verification");
    gpu_buffer_grow(gpu, &audit->checks, slots * sizeof(PageCheck), "verification");
    gpu_buffer_grow(gpu, &audit->labels, pipeline->gpu_scene.chunks.capacity * sizeof(uint), "verification");
    gpu_buffer_grow(gpu, &audit->choices, pipeline->gpu_scene.chunks.capacity * sizeof(uint), "verification");
}

static bool plan(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    (void)error;
    Verifier *self = (Verifier *)feature;
    TargetFrame *scratch = &frame->targets[self->scratch->index];
    bool compares = self->compares[frame->ring_index] = frame->pipeline->cameras.every_pixel;
    uint32_t by_distance = (uint32_t)frame->pipeline->gpu_scene.totals.by_distance;
    for (uint32_t i = 0; i < arrlenu(frame->caches); i++) {
        const Cache *cache = frame->pipeline->caches[i];
        const Map *maps = cache->lights.list.maps;
        Suspects *suspects = &self->audits[i].suspects;
        follow_sizes(self, frame, i);
        suspects_update(suspects, cache, scene, frame_world(frame));
        size_t count = compares ? arrlenu(maps) : 0;
        target_frame_set_maps(scratch, i, gpu_batch_copy(frame->batch, maps, count * sizeof *maps), count);
        Uniforms *fresh = &scratch->block.configurations[i];
        fresh->rules = pool_uniforms(frame, i)->rules;
        fresh->rules.flags = (fresh->rules.flags & ~RULES_OF_OCCLUSION) | RULE_TRUE_BOUNDS;
        AuditFrame *planned = &self->frames[frame->ring_index][i];
        planned->broken = gpu_batch_zeros(frame->batch, BROKEN_KINDS * sizeof(uint));
        planned->uniforms = (VerifyUniforms){
            .fresh_uncached_rects = fresh->target.uncached_rects,
            .changes = gpu_batch_copy(frame->batch, suspects->changes, arrlenu(suspects->changes) * sizeof(Change)),
            .lod_changes = by_distance ? gpu_batch_zeros(frame->batch, (1 + by_distance) * sizeof(uint)).address : 0,
            .most_lod_changes = by_distance,
            .broken = planned->broken.address,
            .change_count = (uint32_t)arrlenu(suspects->changes),
            .overlooked_count = suspects->overlooked_count,
            .instance_count = (uint32_t)arrlenu(scene->instances),
        };
    }
    return true;
}

static void copy_uniforms(const Verifier *self, const Frame *frame, VerifyUniforms *uniforms) {
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        uniforms[i] = self->frames[frame->ring_index][i].uniforms;
}

static void bind(Feature *feature, Frame *frame) {
    Verifier *self = (Verifier *)feature;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const Audit *audit = &self->audits[i];
        Target *fresh = &frame->targets[self->scratch->index].block.configurations[i].target;
        VerifyUniforms *own = &self->frames[frame->ring_index][i].uniforms;
        own->fresh_page_tables = own->fresh_flag_pyramids = fresh->page_tables = fresh->flag_pyramids =
            audit->fresh_tables.address;
        own->fresh_pages = fresh->pages = audit->fresh_pages.address;
        own->fresh_dynamic_layer = fresh->dynamic_layer;
        own->fresh_static_layer = fresh->static_layer;
        own->checks = audit->checks.address;
        own->labels = audit->labels.address;
        own->choices = audit->choices.address;
    }
    VerifyUniforms uniforms[MAX_CONFIGURATIONS];
    copy_uniforms(self, frame, uniforms);
    self->uniforms = gpu_batch_uniforms(frame->batch, uniforms, arrlenu(frame->caches) * sizeof *uniforms);
}

static bool compares(const Pass *pass, const Frame *frame) {
    return ((const Verifier *)pass->context)->compares[frame->ring_index];
}

static uint32_t most_changes(const Pass *pass, const Frame *frame) {
    uint32_t most = 0;
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        most = MAX(most, ((const Verifier *)pass->context)->frames[frame->ring_index][i].uniforms.change_count);
    return most;
}

static void each_change(const Pass *pass, Frame *frame) {
    dispatch_add(frame, pass, (Dispatch){.columns = groups_for(most_changes(pass, frame), pass->threads), .rows = 1});
}

// A row for each page, in which a thread takes `pass->index` suspects.
static void each_page_and_suspect(const Pass *pass, Frame *frame, uint32_t suspects) {
    dispatch_add(frame, pass,
                 (Dispatch){.columns = groups_for(suspects, pass->threads * pass->index),
                            .rows = largest_count(frame, pass, OF_CONFIGURATION(target.slot_count))});
}

static void each_page_and_change(const Pass *pass, Frame *frame) {
    each_page_and_suspect(pass, frame, most_changes(pass, frame));
}

// For what all configurations have in common.
static const VerifyUniforms *first_uniforms(const Pass *pass, const Frame *frame) {
    return &((const Verifier *)pass->context)->frames[frame->ring_index]->uniforms;
}

static void each_page_and_instance(const Pass *pass, Frame *frame) {
    each_page_and_suspect(pass, frame, first_uniforms(pass, frame)->instance_count);
}

static bool lods_may_change(const Pass *pass, const Frame *frame) {
    return first_uniforms(pass, frame)->most_lod_changes > 0;
}

static void each_instance(const Pass *pass, Frame *frame) {
    dispatch_add(
        frame, pass,
        (Dispatch){.columns = groups_for(first_uniforms(pass, frame)->instance_count, pass->threads), .rows = 1});
}

static void each_page_and_lod_change(const Pass *pass, Frame *frame) {
    each_page_and_suspect(pass, frame, first_uniforms(pass, frame)->most_lod_changes);
}

static void each_lighting(const Pass *pass, Frame *frame) {
    const Verifier *self = pass->context;
    VerifyUniforms uniforms[MAX_CONFIGURATIONS];
    copy_uniforms(self, frame, uniforms);
    projector_dispatch_lightings(self->projector, pass, frame, VARIANT_SUN, uniforms, sizeof *uniforms);
}

static void add(Verifier *self, PassList *list, Pass pass) {
    pass.stage = "verify";
    pass.own_uniforms = &self->uniforms;
    pass.context = self;
    pass_add(list, list->sets[POOL_SET], pass);
}

#define FRESH(resource) target_resource(self->scratch, resource)
#define EACH_PAGE GROUP_EACH(OF_CONFIGURATION(target.slot_count))

static void add_comparison(Verifier *self, PassList *list) {
    Resource checks = self->resources.checks, labels = self->resources.labels;
    Resource choices = self->resources.choices, lod_changes = self->resources.lod_changes;
    uint32_t page_threads = group_threads(list->gpu, 256), suspect_threads = group_threads(list->gpu, 64);
    // Most groups over suspects have nothing to do, and a software driver pays dearly for each.
    uint32_t suspects_each = list->gpu->tuned_for_cpu ? 512 : 16;
    Drawing fresh = {list, self->scratch, .cull_stage = "verify", .raster_stage = "verify"};
    add(self, list,
        (Pass){"features/verify/start_frame.comp", .threads = page_threads, .size = EACH_PAGE,
               .uses = {.reads = {R_PAGES, R_REQUESTS}, .writes = {checks}}});
    add(self, list,
        (Pass){"features/verify/label.comp", .add_dispatches = each_change, .uses = {.writes = {labels, choices}}});
    add(self, list,
        (Pass){"features/verify/follow_lods.comp", .has_work = lods_may_change, .add_dispatches = each_instance,
               .uses = {.reads = {R_INSTANCES, choices}, .writes = {choices, lod_changes}}});
    add(self, list,
        (Pass){"features/verify/prepare.comp", .threads = page_threads, .has_work = compares, .size = EACH_PAGE,
               .uses = {.reads = {R_PAGES},
                        .writes = {FRESH(R_PAGES), FRESH(R_PAGE_TABLES)},
                        .clears = {FRESH(R_DYNAMIC_LAYER), FRESH(R_STATIC_LAYER)},
                        .adds = {FRESH(R_FLAG_PYRAMIDS), FRESH(R_UNCACHED_RECTS)}}});
    draw_add_culling(&fresh);
    draw_add_main_pass(&fresh);
    add(self, list,
        (Pass){"features/verify/allow_changes.comp", .threads = suspect_threads, .index = suspects_each,
               .add_dispatches = each_page_and_change,
               .uses = {.reads = {R_PAGES, R_REQUESTS, R_INSTANCES, R_OLD_INSTANCES}, .adds = {checks}}});
    add(self, list,
        (Pass){"features/verify/allow_lods.comp", .threads = suspect_threads, .index = suspects_each,
               .has_work = lods_may_change, .add_dispatches = each_page_and_lod_change,
               .uses = {.reads = {R_PAGES, R_REQUESTS, R_INSTANCES, labels, lod_changes}, .adds = {checks}}});
    add(self, list,
        (Pass){"features/verify/compare.comp", .threads = page_threads, .has_work = compares, .size = EACH_PAGE,
               .uses = {.reads = {R_PAGES, R_DYNAMIC_LAYER, FRESH(R_DYNAMIC_LAYER), FRESH(R_STATIC_LAYER)},
                        .clears = {FRESH(R_PAGE_TABLES), FRESH(R_FLAG_PYRAMIDS)},
                        .adds = {checks}}});
    add(self, list,
        (Pass){"features/verify/allow_motion.comp", .threads = suspect_threads, .index = suspects_each,
               .has_work = compares, .add_dispatches = each_page_and_instance,
               .uses = {.reads = {R_PAGES, R_REQUESTS, R_INSTANCES, labels, checks}, .adds = {checks}}});
    add(self, list,
        (Pass){"features/verify/judge.comp", .threads = group_threads(list->gpu, PIXEL_TILE * PIXEL_TILE),
               .add_dispatches = each_lighting,
               .uses = {.reads = {target_resource(list->sets[CAMERA_SET], R_DYNAMIC_LAYER), R_FEEDBACK, R_PAGE_TABLES,
                                  R_PAGES, R_REQUESTS, R_DYNAMIC_LAYER, FRESH(R_DYNAMIC_LAYER), FRESH(R_STATIC_LAYER),
                                  checks},
                        .adds = {self->projector->resources.blames}},
               .counts = COUNTERS(COUNTER_STALE_PIXELS, COUNTER_STALE_UNEXPLAINED_PIXELS)});
}

static void add_invariants(Verifier *self, PassList *list) {
    Resource checks = self->resources.checks, broken = self->resources.broken;
    add(self, list,
        (Pass){"features/verify/check_lists.comp", .has_work = compares,
               .size = THREAD_EACH(OF_CONFIGURATION(target.slot_count)),
               .uses = {.reads = {R_LISTS, R_PAGES}, .adds = {checks, broken}}});
    add(self, list,
        (Pass){"features/verify/check_tables.comp", .threads = group_threads(list->gpu, 512), .has_work = compares,
               .size = GROUP_EACH(OF_CONFIGURATION(target.map_count)),
               .uses = {.reads = {R_PAGE_TABLES, R_PAGES}, .adds = {broken}}});
    add(self, list,
        (Pass){"features/verify/check_pages.comp", .has_work = compares,
               .size = THREAD_EACH(OF_CONFIGURATION(target.slot_count)),
               .uses = {.reads = {R_PAGES, R_PAGE_TABLES, R_FLAG_PYRAMIDS, R_UNCACHED_RECTS, R_QUEUE(QUEUE_REQUESTS),
                                  R_REQUESTS, checks},
                        .adds = {broken}}});
    pass_list_want(list, list->sets[POOL_SET], broken);
}

static void add_passes(Feature *feature, PassList *list, InsertionPoint point) {
    Verifier *self = (Verifier *)feature;
    if (point != AFTER_DRAWING)
        return;
    self->scratch = pass_list_add_set(list, "fresh", configuration_count(list->sets[POOL_SET]));
    self->resources.checks = graph_add_resource(&list->graph, "verify", "checks", true);
    self->resources.labels = graph_add_resource(&list->graph, "verify", "labels", true);
    self->resources.choices = graph_add_resource(&list->graph, "verify", "choices", true);
    self->resources.lod_changes = graph_add_resource(&list->graph, "verify", "lod_changes", false);
    self->resources.broken = graph_add_resource(&list->graph, "verify", "broken", false);
    add_comparison(self, list);
    add_invariants(self, list);
}

static void read_back(Feature *feature, Frame *frame) {
    Verifier *self = (Verifier *)feature;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        AuditFrame *planned = &self->frames[frame->ring_index][i];
        const ShadedView *views = self->projector->projections[frame->ring_index][i].views;
        planned->read_broken = gpu_batch_read_back(frame->batch, planned->broken, BROKEN_KINDS * sizeof(uint));
        for (size_t view = 0; view < arrlenu(views) && self->lists_blames; view++) {
            size_t pixels = view_pixel_count(&views[view]);
            planned->read_blames[view] = gpu_batch_read_back(frame->batch, views[view].blames, pixels * sizeof(uint));
        }
    }
}

static void collect(Feature *feature, const Frame *frame, size_t configuration, FrameResult *result) {
    Verifier *self = (Verifier *)feature;
    Audit *audit = &self->audits[configuration];
    const AuditFrame *planned = &self->frames[frame->ring_index][configuration];
    Findings *findings = &audit->findings;
    arrclear(findings->violations);
    arrclear(findings->stale);
    for (uint32_t kind = 0; kind < BROKEN_KINDS; kind++)
        if (planned->read_broken[kind])
            arrput(findings->violations, ((Violation){invariants[kind], planned->read_broken[kind]}));
    const char *identities[IDENTITY_COUNT];
    size_t count = identities_broken(&result->stats, &audit->previous, identities);
    for (size_t i = 0; i < count; i++)
        arrput(findings->violations, ((Violation){identities[i], 1}));
    audit->previous = result->stats;
    if (self->lists_blames && result->stats.counters[COUNTER_STALE_PIXELS])
        blames_tally(&findings->stale, &self->projector->projections[frame->ring_index][configuration],
                     planned->read_blames, &audit->suspects);
    result->findings = findings;
}

static void free_feature(Feature *feature) {
    Verifier *self = (Verifier *)feature;
    for (size_t i = 0; i < MAX_CONFIGURATIONS; i++) {
        Audit *audit = &self->audits[i];
        GpuBuffer *buffers[] = {&audit->fresh_tables, &audit->fresh_pages, &audit->checks, &audit->labels,
                                &audit->choices};
        for (size_t n = 0; n < COUNT_OF(buffers); n++)
            gpu_buffer_free(self->scratch->gpu, buffers[n]);
        suspects_free(&audit->suspects);
        arrfree(audit->findings.violations);
        arrfree(audit->findings.stale);
    }
    free(self);
}

Verifier *verifier_create(const Projector *projector, bool lists_blames) {
    Verifier *self = NEW(Verifier);
    self->feature = (Feature){.add_passes = add_passes,
                              .plan = plan,
                              .bind = bind,
                              .read_back = read_back,
                              .collect = collect,
                              .free = free_feature};
    self->projector = projector;
    self->lists_blames = lists_blames;
    return self;
}
