#include "features/policy/policies.h"

#include "base/memory.h"
#include "features/policy/view.h"
#include "vsm/pipeline.h"
#include "vsm/units.h"

#define JOBS_PER_THREAD 16

_Static_assert(POLICY_MAX_CONFIGURATIONS == MAX_CONFIGURATIONS && POLICY_STEP_OFFSET == offsetof(PassArguments, step) &&
                   1U << POLICY_PHASE_SHIFT == VARIANT_FIRST_FREE,
               "the policies' interface repeats these");

static bool has_any(const PolicyFrame *frame) {
    return frame->kernels[POLICY_EVICTION].code.words || frame->kernels[POLICY_INVALIDATION].code.words;
}

static void grow_state(Gpu *gpu, Policies *policies, PolicyKind kind, uint64_t slots, const Cache *cache) {
    const char *purpose = "a policy's state";
    gpu_buffer_grow(gpu, &policies->facts, slots * sizeof(SlotFacts), purpose);
    gpu_buffer_grow(gpu, &policies->states[kind], slots * sizeof(uvec4), purpose);
    gpu_buffer_grow(gpu, &policies->overall[kind], sizeof(uint[2][POLICY_OVERALL_WORDS]), purpose);
    if (policies->kernels[kind].needs.memories)
        gpu_buffer_grow(gpu, &policies->memories[kind], cache->table_storage.size, purpose);
}

static PolicyUniforms first_view_of(const Scene *scene) {
    PolicyView view = policy_view_of(scene);
    return (PolicyUniforms){.cut = view.cut, .camera = view.camera, .forward = view.forward};
}

static uint64_t upload_map_lights(GpuBatch *batch, const MapList *list, const Scene *scene) {
    GpuUpload upload = gpu_batch_upload(batch, arrlenu(list->owners) * sizeof(uint));
    for (size_t i = 0; i < arrlenu(list->owners); i++)
        ((uint *)upload.host)[i] = (uint)scene->lights[list->owners[i].light].serial;
    return upload.place.address;
}

static bool direct_lights(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    (void)scene, (void)error;
    PolicyFeature *self = (PolicyFeature *)feature;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const PolicyKernel *kernels = self->configurations[i].kernels;
        coverage_want(&self->coverage, frame, i,
                      kernels[POLICY_EVICTION].needs.pixels || kernels[POLICY_INVALIDATION].needs.pixels);
    }
    return true;
}

// An invalidation policy has no say in which pages are kept.
static bool needs_drawing(const Feature *feature, size_t configuration) {
    return ((const PolicyFeature *)feature)->configurations[configuration].kernels[POLICY_EVICTION].needs.drawing;
}

static bool plan(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    (void)error;
    PolicyFeature *self = (PolicyFeature *)feature;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        Policies *policies = &self->configurations[i];
        PolicyFrame *planned = &self->frames[frame->ring_index][i];
        Uniforms *pool = pool_uniforms(frame, i);
        *planned = (PolicyFrame){.facts.restart = frame->caches[i].reset, .uniforms = first_view_of(scene)};
        planned->uniforms.decision_stride = sizeof(PhysicalPage) / sizeof(uint);
        planned->uniforms.slot_count = pool->target.slot_count;
        planned->uniforms.tick = frame_world(frame)->tick;
        planned->uniforms.restart = frame->caches[i].reset;
        for (PolicyKind kind = 0; kind < PAGE_POLICY_KINDS; kind++) {
            planned->kernels[kind] = policies->kernels[kind];
            planned->facts.measures_dynamic |= policies->kernels[kind].needs.dynamic_cost;
            if (policies->kernels[kind].code.words)
                grow_state(self->gpu, policies, kind, pool->target.slot_count, frame->pipeline->caches[i]);
        }
        if (has_any(planned))
            planned->facts.map_lights =
                upload_map_lights(frame->batch, &frame->pipeline->caches[i]->lights.list, scene);
        if (policies->future) {
            const uint32_t *ticks =
                future_of_frame(policies->future, planned->uniforms.tick, &planned->facts.next_tick_count);
            planned->facts.next_ticks =
                gpu_batch_copy(frame->batch, ticks, planned->facts.next_tick_count * sizeof *ticks);
        }
        // Cache.AllocateViaLRU chooses between two forms of the engine's policy, and leaves the others alone.
        pool->rules.flags |= flag_if(policies->kernels[POLICY_EVICTION].code.words, RULE_LRU);
        // A lead-in leaves out the jobs that dynamic costs are measured on.
        pool->rules.flags &= ~flag_if(planned->facts.measures_dynamic, RULE_LEAD_IN);
    }
    return true;
}

static void bind(Feature *feature, Frame *frame) {
    static const size_t decisions[PAGE_POLICY_KINDS] = {offsetof(PhysicalPage, rank), offsetof(PhysicalPage, priority)};
    PolicyFeature *self = (PolicyFeature *)feature;
    size_t count = arrlenu(frame->caches);
    FactUniforms facts[MAX_CONFIGURATIONS];
    PolicyUniforms uniforms[PAGE_POLICY_KINDS][MAX_CONFIGURATIONS];
    for (size_t i = 0; i < count; i++) {
        const Policies *policies = &self->configurations[i];
        const PolicyFrame *planned = &self->frames[frame->ring_index][i];
        facts[i] = planned->facts;
        facts[i].facts = self->coverage.sums[i].facts = policies->facts.address;
        for (PolicyKind kind = 0; kind < PAGE_POLICY_KINDS; kind++) {
            PolicyUniforms *own = &uniforms[kind][i];
            *own = planned->uniforms;
            own->facts = policies->facts.address;
            own->states = policies->states[kind].address;
            own->memories = policies->memories[kind].address;
            own->overall = policies->overall[kind].address;
            own->decisions = pool_uniforms(frame, i)->target.pages + decisions[kind];
            own->halt = frame->pipeline->halt.address;
            own->has_memories = planned->kernels[kind].needs.memories;
        }
    }
    self->fact_uniforms = gpu_batch_uniforms(frame->batch, facts, count * sizeof *facts);
    for (PolicyKind kind = 0; kind < PAGE_POLICY_KINDS; kind++)
        self->policy_uniforms[kind] = gpu_batch_uniforms(frame->batch, uniforms[kind], count * sizeof(PolicyUniforms));
}

// For the configurations that have a policy. `items` is 0 for a thread for each slot.
static void dispatch_for_facts(const Pass *pass, Frame *frame, uint32_t items) {
    const PolicyFeature *self = pass->context;
    Dispatch each[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const PolicyFrame *planned = &self->frames[frame->ring_index][i];
        uint32_t threads = !has_any(planned) ? 0 : items ? items : planned->uniforms.slot_count;
        each[i] = (Dispatch){.columns = groups_for(threads, pass->threads), .rows = 1};
    }
    dispatch_add_grouped(frame, pass, each);
}

static void each_slot(const Pass *pass, Frame *frame) {
    dispatch_for_facts(pass, frame, 0);
}

// Not from the queue's own size, since a follower reads its leader's.
static void each_raster_job(const Pass *pass, Frame *frame) {
    uint32_t capacity = pass->set->queues.capacities[QUEUE_RASTER_JOBS + pass->round * QUEUES_PER_ROUND];
    dispatch_for_facts(pass, frame, groups_for(capacity, JOBS_PER_THREAD));
}

// One dispatch for each different kernel of the kind `pass->index`.
static void each_kernel(const Pass *pass, Frame *frame) {
    const PolicyFeature *self = pass->context;
    bool starts_frame = pass->variant >> POLICY_PHASE_SHIFT == POLICY_PHASE_FRAME;
    Dispatch each[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        const PolicyFrame *planned = &self->frames[frame->ring_index][i];
        const PolicyKernel *kernel = &planned->kernels[pass->index];
        uint32_t groups =
            starts_frame ? kernel->needs.overall_state : groups_for(planned->uniforms.slot_count, pass->threads);
        each[i] = (Dispatch){.columns = kernel->code.words ? groups : 0, .rows = 1, .code = kernel->code};
    }
    dispatch_add_grouped(frame, pass, each);
}

static void add_policy_phase(PolicyFeature *self, PassList *list, const char *stage, PolicyKind kind, uint32_t phase) {
    bool judges = phase == POLICY_PHASE_RANK || phase == POLICY_PHASE_SCHEDULE;
    pass_add(list, list->sets[POOL_SET],
             (Pass){"features/policy/page_driver.glsl", stage, .variant = phase << POLICY_PHASE_SHIFT, .index = kind,
                    .own_uniforms = &self->policy_uniforms[kind], .context = self, .add_dispatches = each_kernel,
                    .uses = {.reads = {self->state, phase == POLICY_PHASE_FRAME ? R_NONE : self->facts},
                             .writes = {self->state, judges ? R_PAGES : R_NONE}}});
}

static void add_fact_pass(PolicyFeature *self, PassList *list, Pass pass) {
    pass.own_uniforms = &self->fact_uniforms;
    pass.context = self;
    pass_add(list, list->sets[POOL_SET], pass);
}

static void add_passes(Feature *feature, PassList *list, InsertionPoint point) {
    PolicyFeature *self = (PolicyFeature *)feature;
    if (point == AT_START) {
        self->facts = graph_add_resource(&list->graph, "policy", "facts", true);
        self->state = graph_add_resource(&list->graph, "policy", "states", true);
        for (PolicyKind kind = 0; kind < PAGE_POLICY_KINDS; kind++)
            add_policy_phase(self, list, "scene", kind, POLICY_PHASE_FRAME);
    } else if (point == AFTER_MARKING) {
        add_fact_pass(self, list,
                      (Pass){"features/policy/describe.comp", "allocate", .add_dispatches = each_slot,
                             .uses = {.reads = {R_PAGES, self->facts}, .writes = {self->facts}}});
        add_policy_phase(self, list, "allocate", POLICY_EVICTION, POLICY_PHASE_RANK);
        add_policy_phase(self, list, "allocate", POLICY_INVALIDATION, POLICY_PHASE_SCHEDULE);
    } else if (point == AFTER_ALLOCATION) {
        add_fact_pass(
            self, list,
            (Pass){"features/policy/record_allocation.comp", "allocate", .add_dispatches = each_slot,
                   .uses = {.reads = {R_PAGES, R_REQUESTS, R_PAGE_TABLES, self->facts}, .writes = {self->facts}}});
        coverage_add_passes(&self->coverage, list, VARIANT_BY_PAGE, self->facts);
    } else if (point == AFTER_DRAWING) {
        for (uint32_t round = 0; round < ROUND_COUNT; round++)
            add_fact_pass(self, list,
                          (Pass){"features/policy/measure.comp", "merge", .round = round, .index = JOBS_PER_THREAD,
                                 .rules = RULE_DRAWING | rule_of_round(round), .add_dispatches = each_raster_job,
                                 .uses = {.reads = {R_QUEUE(QUEUE_RASTER_JOBS + round * QUEUES_PER_ROUND), R_GEOMETRY,
                                                    R_PAGES, R_REQUESTS, R_ACTIVE_DRAWING},
                                          .adds = {self->facts}}});
        for (PolicyKind kind = 0; kind < PAGE_POLICY_KINDS; kind++)
            add_policy_phase(self, list, "merge", kind, POLICY_PHASE_HOOKS);
    }
}

static void free_feature(Feature *feature) {
    PolicyFeature *self = (PolicyFeature *)feature;
    for (size_t i = 0; i < MAX_CONFIGURATIONS; i++) {
        Policies *policies = &self->configurations[i];
        future_free(policies->future);
        gpu_buffer_free(self->gpu, &policies->facts);
        for (PolicyKind kind = 0; kind < PAGE_POLICY_KINDS; kind++) {
            gpu_buffer_free(self->gpu, &policies->states[kind]);
            gpu_buffer_free(self->gpu, &policies->memories[kind]);
            gpu_buffer_free(self->gpu, &policies->overall[kind]);
        }
    }
    free(self);
}

PolicyFeature *policy_feature_create(Gpu *gpu) {
    PolicyFeature *self = NEW(PolicyFeature);
    self->feature = (Feature){.add_passes = add_passes,
                              .needs_drawing = needs_drawing,
                              .direct_lights = direct_lights,
                              .plan = plan,
                              .bind = bind,
                              .free = free_feature};
    self->gpu = gpu;
    return self;
}
