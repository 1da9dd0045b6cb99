#include "features/policy/steering.h"

#include "base/memory.h"
#include "features/policy/view.h"
#include "vsm/frame_stats.h"
#include "vsm/pipeline.h"
#include "vsm/rules.h"

#define MOST_BIAS 16

enum { LIGHT, RESOLUTION };
_Static_assert(POLICY_LIGHT + SHADOW_POLICY_KINDS == POLICY_KINDS && POLICY_LIGHT + RESOLUTION == POLICY_RESOLUTION,
               "the arrays by kind start at POLICY_LIGHT");

static bool is_steered(const Steered *steered) {
    return steered->kernels[LIGHT].code.words || steered->kernels[RESOLUTION].code.words;
}

static bool needs_drawing(const Feature *feature, size_t configuration) {
    const PolicyKernel *kernels = ((const Steering *)feature)->configurations[configuration].kernels;
    return kernels[LIGHT].needs.drawing || kernels[RESOLUTION].needs.drawing;
}

bool steering_choose(Steering *steering, size_t configuration, PolicyLibrary *library, const Settings *settings,
                     Error *error) {
    steering->rehearsed = false;
    for (int kind = 0; kind < SHADOW_POLICY_KINDS; kind++) {
        PolicyKernel *kernel = &steering->configurations[configuration].kernels[kind];
        SettingId setting = policy_setting(POLICY_LIGHT + kind);
        if (!policy_choose(kernel, library, POLICY_LIGHT + kind, settings, steering->gpu, error))
            return false;
        if (kernel->needs.drawing && !steering->has_costs)
            return fail_input(
                error, "%s=%s reads work.cost, which this replay does not count; choose it before the first frame",
                setting_table[setting].name, settings_text(settings, setting));
    }
    return true;
}

// One policy's run in one frame.
typedef struct {
    Steered *steered;
    int kind;
    ShadowPolicyUniforms uniforms;
    GpuPlace decisions;
    const ShadowDecision *read_decisions;
} Call;

// A light policy without overall state is idle while nothing is behind.
static bool has_say(const Steered *steered, int kind) {
    bool busy = kind == RESOLUTION || steered->kernels[kind].needs.overall_state;
    for (size_t i = 0; !busy && i < arrlenu(steered->shadows); i++)
        busy = steered->shadows[i].facts.flags & SHADOW_BEHIND;
    return busy && steered->kernels[kind].code.words;
}

static uint32_t area_of_views(const Frame *frame, const Settings *settings) {
    CameraRules rules = camera_rules(settings);
    uint32_t samples = 0;
    for (const Grid *grid = frame->grids; grid < arrend(frame->grids); grid++)
        if (!grid->every_pixel && grid->receivers.behind_slot == NONE)
            samples += grid->receivers.size.x * grid->receivers.size.y;
    return samples * rules.stride[0] * rules.stride[1];
}

static ShadowPolicyUniforms frame_facts(const Steered *steered, const Frame *frame, const Cache *cache,
                                        const Scene *scene) {
    PolicyView view = policy_view_of(scene);
    Rules rules = rules_of(&cache->settings, &frame->pipeline->gpu_scene.totals);
    return (ShadowPolicyUniforms){
        .shadow_count = (uint32_t)arrlenu(steered->shadows),
        .tick = frame_world(frame)->tick,
        .restart = cache->reset,
        .pool = (uint32_t)settings_int(&cache->settings, SETTING_MAX_PHYSICAL_PAGES),
        .cut = view.cut,
        .camera = view.camera,
        .forward = view.forward,
        .area = area_of_views(frame, &cache->settings),
        .requested = cache->reset ? 0 : steered->requested,
        .cost = cache->reset ? 0 : steered->cost,
        .dynamic_res = {rules.max_bias, rules.load_limit, rules.raise_rate, rules.lower_rate, rules.calm_frames},
    };
}

// Each array has a spare entry at its end.
static void upload(Steering *self, Call *call) {
    const TrackedShadow *shadows = call->steered->shadows;
    size_t count = arrlenu(shadows);
    GpuUpload facts = gpu_batch_upload(self->batch, (count + 1) * sizeof(ShadowFacts));
    GpuUpload states = gpu_batch_upload(self->batch, (count + 1) * sizeof(uvec4));
    for (size_t i = 0; i <= count; i++) {
        ((ShadowFacts *)facts.host)[i] = i < count ? shadows[i].facts : (ShadowFacts){0};
        ((uvec4 *)states.host)[i] = i < count ? shadows[i].states[call->kind] : (uvec4){0};
    }
    GpuBuffer *overall = &call->steered->overall[call->kind];
    gpu_buffer_grow(self->gpu, overall, sizeof(uint[2][POLICY_OVERALL_WORDS]), "a policy's state");
    call->decisions = gpu_batch_zeros(self->batch, (count + 1) * sizeof(ShadowDecision));
    call->uniforms.facts = facts.place.address;
    call->uniforms.states = states.place.address;
    call->uniforms.decisions = call->decisions.address;
    call->uniforms.overall = overall->address;
}

static void record_phase(Steering *self, const Call *call, uint32_t phase, uint32_t groups) {
    // The kernel finds its uniforms at the index that this lists.
    uint32_t list = gpu_batch_uniforms(self->batch, &(uint32_t){0}, sizeof(uint32_t));
    PassArguments arguments = {.configurations = gpu_batch_uniforms_address(self->batch, list)};
    Spirv code = call->steered->kernels[call->kind].code;
    gpu_batch_bind(self->batch, list, gpu_batch_uniforms(self->batch, &call->uniforms, sizeof call->uniforms));
    gpu_batch_arguments(self->batch, &arguments, sizeof arguments);
    gpu_batch_dispatch(self->batch, gpu_kernel(self->gpu, code, phase << POLICY_PHASE_SHIFT, ITEM_THREADS),
                       (uint32_t[]){groups, 1, 1});
}

static void record(Steering *self, Call *calls, size_t count) {
    gpu_batch_begin(self->batch, true, GPU_UNTIMED);
    for (const Call *call = calls; call < calls + count; call++) {
        const PolicyKernel *kernel = &call->steered->kernels[call->kind];
        if (kernel->needs.overall_state || kernel->sets_global_bias)
            record_phase(self, call, POLICY_PHASE_FRAME, 1);
    }
    gpu_batch_barrier(self->batch);
    for (const Call *call = calls; call < calls + count; call++)
        record_phase(self, call, call->kind == LIGHT ? POLICY_PHASE_POSE : POLICY_PHASE_BIAS,
                     groups_for(call->uniforms.shadow_count + 1, ITEM_THREADS));
    gpu_batch_barrier(self->batch);
    for (Call *call = calls; call < calls + count; call++)
        call->read_decisions = gpu_batch_read_back(self->batch, call->decisions,
                                                   (call->uniforms.shadow_count + 1) * sizeof(ShadowDecision));
}

static bool run(Steering *self, Call *calls, size_t count, Error *error) {
    self->batch = self->batch ? self->batch : gpu_batch_create(self->gpu, GPU_MAIN_QUEUE);
    gpu_batch_reset(self->batch);
    for (size_t i = 0; i < count; i++)
        upload(self, &calls[i]);
    if (!self->rehearsed) {
        gpu_start_rehearsal(self->gpu);
        record(self, calls, count);
        gpu_end_rehearsal(self->gpu);
    }
    self->rehearsed = true;
    record(self, calls, count);
    gpu_batch_submit(self->batch, NULL);
    gpu_batch_wait(self->batch);
    return gpu_ok(self->gpu, error);
}

// NaN becomes 0.
static float allowed_bias(float bias) {
    return bias > 0 ? device_float(MIN(bias, MOST_BIAS)) : 0;
}

static void obey(const Call *call, ShadowOrder *orders) {
    Steered *steered = call->steered;
    size_t count = arrlenu(steered->shadows);
    for (size_t i = 0; i < count; i++) {
        const ShadowDecision *decision = &call->read_decisions[i];
        steered->shadows[i].states[call->kind] = decision->state;
        if (call->kind == LIGHT)
            orders[i].pose = MIN(decision->pose, POSE_KEEP);
        else
            orders[i].bias = steered->shadows[i].facts.bias = allowed_bias(decision->bias);
    }
    if (call->kind == RESOLUTION)
        steered->global_bias = (uint32_t)(allowed_bias(call->read_decisions[count].bias) * 256);
}

// Lists the configuration's shadows, with the engine's orders for each.
static void survey(Steered *steered, Cache *cache, const Frame *frame, const Scene *scene) {
    if (cache->reset || !is_steered(steered))
        arrclear(steered->shadows);
    if (is_steered(steered))
        shadows_survey(&steered->shadows, cache, scene, frame_world(frame)->tick);
    arrclear(cache->lights.orders);
    for (size_t i = 0; i < arrlenu(steered->shadows); i++)
        arrput(cache->lights.orders, ((ShadowOrder){steered->shadows[i].key, .pose = POSE_FOLLOW}));
}

static bool ask(Steering *self, Call *calls, size_t count, Frame *frame, const Scene *scene, Error *error) {
    if (!pipeline_drain(frame->pipeline, error))
        return false;
    Cache *const *caches = frame->pipeline->caches;
    for (Call *call = calls; call < calls + count; call++) {
        const Cache *cache = caches[call->steered - self->configurations];
        shadows_take_loads(call->steered->shadows, cache->reset ? NULL : call->steered->loads);
        call->uniforms = frame_facts(call->steered, frame, cache, scene);
    }
    if (!run(self, calls, count, error))
        return false;
    for (const Call *call = calls; call < calls + count; call++)
        obey(call, caches[call->steered - self->configurations]->lights.orders);
    return true;
}

static bool direct_lights(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    Steering *self = (Steering *)feature;
    Call calls[MAX_CONFIGURATIONS * SHADOW_POLICY_KINDS];
    size_t count = 0;
    bool any = false;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        Steered *steered = &self->configurations[i];
        survey(steered, frame->pipeline->caches[i], frame, scene);
        coverage_want(&self->coverage, frame, i,
                      steered->kernels[LIGHT].needs.pixels || steered->kernels[RESOLUTION].needs.pixels);
        any |= is_steered(steered);
        for (int kind = 0; kind < SHADOW_POLICY_KINDS; kind++)
            if (has_say(steered, kind))
                calls[count++] = (Call){steered, .kind = kind};
    }
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        frame->pipeline->caches[i]->lights.by_level = any;
    return !count || ask(self, calls, count, frame, scene, error);
}

// One configuration's costs may be measured in its leader's drawing, so all get measures if any needs costs.
static bool plan(Feature *feature, Frame *frame, const Scene *scene, Error *error) {
    (void)scene, (void)error;
    Steering *self = (Steering *)feature;
    bool counts_costs = false;
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        counts_costs |= needs_drawing(feature, i);
    self->counts_costs[frame->ring_index] = counts_costs;
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        Steered *steered = &self->configurations[i];
        SteeredFrame *planned = &steered->frames[frame->ring_index];
        const Lights *lights = &frame->pipeline->caches[i]->lights;
        planned->measured = counts_costs || is_steered(steered);
        planned->map_count = arrlenu(lights->list.maps);
        if (planned->measured)
            planned->measures = gpu_batch_zeros(frame->batch, planned->map_count * sizeof(MapMeasures));
        shadows_list_loads(&planned->loads, steered->shadows, lights);
        if (steered->kernels[RESOLUTION].sets_global_bias) {
            pool_uniforms(frame, i)->rules.flags |= RULE_GIVEN_BIAS;
            pool_uniforms(frame, i)->rules.max_bias = steered->global_bias;
        }
    }
    return true;
}

static void bind(Feature *feature, Frame *frame) {
    Steering *self = (Steering *)feature;
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        self->coverage.sums[i].measures = self->configurations[i].frames[frame->ring_index].measures.address;
    if (self->counts_costs[frame->ring_index])
        self->uniforms =
            gpu_batch_uniforms(frame->batch, self->coverage.sums, arrlenu(frame->caches) * sizeof(MeasureUniforms));
}

static void read_back(Feature *feature, Frame *frame) {
    for (size_t i = 0; i < arrlenu(frame->caches); i++) {
        SteeredFrame *planned = &((Steering *)feature)->configurations[i].frames[frame->ring_index];
        if (!planned->measured)
            continue;
        planned->read_measures =
            gpu_batch_read_back(frame->batch, planned->measures, planned->map_count * sizeof(MapMeasures));
        planned->read_requests = gpu_batch_read_back(frame->batch, frame->caches[i].view_requests,
                                                     planned->map_count * MAP_MIPS * sizeof(ViewRequests));
    }
}

static uint64_t cost_of_triangles(const uint64_t *counters) {
    static const CounterId ids[] = {COUNTER_WORK_STATIC_TRIANGLES, COUNTER_WORK_DYNAMIC_TRIANGLES,
                                    COUNTER_WORK_DEFORMING_TRIANGLES, COUNTER_WORK_MASKED_TRIANGLES};
    uint64_t triangles[COUNTER_COUNT] = {0};
    for (size_t i = 0; i < COUNT_OF(ids); i++)
        triangles[ids[i]] = counters[ids[i]];
    return cost_of_drawing(triangles);
}

static void collect(Feature *feature, const Frame *frame, size_t configuration, FrameResult *result) {
    Steering *self = (Steering *)feature;
    Steered *steered = &self->configurations[configuration];
    SteeredFrame *planned = &steered->frames[frame->ring_index];
    if (!planned->measured)
        return;
    // Unless costs are counted, a leader may have no measures.
    uint32_t drawn_by =
        self->counts_costs[frame->ring_index] ? frame->targets[POOL_SET].results[configuration].drawn_by : 0;
    const SteeredFrame *leader = drawn_by ? &self->configurations[drawn_by - 1].frames[frame->ring_index] : planned;
    const uint64_t *counters = result->stats.counters;
    uint64_t cost = cost_of_drawing(counters), triangle_cost = cost_of_triangles(counters);
    shadows_measure(planned->loads, steered->loads,
                    (FrameMeasures){planned->read_requests, planned->read_measures, leader->read_measures,
                                    triangle_cost, cost - triangle_cost});
    ShadowLoad *spare = steered->loads;
    steered->loads = planned->loads;
    planned->loads = spare;
    steered->cost = (uint32_t)MIN(cost, UINT32_MAX);
    steered->requested = 0;
    for (size_t i = 0; i < arrlenu(steered->loads); i++)
        steered->requested += steered->loads[i].pages;
}

static bool counts_costs(const Pass *pass, const Frame *frame) {
    return ((const Steering *)pass->context)->counts_costs[frame->ring_index];
}

static void add_cost_pass(Steering *self, PassList *list, Pass pass) {
    pass.rules = RULE_DRAWING;
    pass.own_uniforms = &self->uniforms;
    pass.context = self;
    pass.has_work = counts_costs;
    pass.uses.adds[0] = self->measures;
    pass_add(list, list->sets[POOL_SET], pass);
}

static void add_passes(Feature *feature, PassList *list, InsertionPoint point) {
    Steering *self = (Steering *)feature;
    if (point == AT_START) {
        list->wanted_counters.has[COUNTER_WORK_COST] |= self->has_costs;
        list->wanted_counters = counters_with_inputs(list->wanted_counters);
        self->has_costs = list->wanted_counters.has[COUNTER_WORK_COST];
        self->measures = graph_add_resource(&list->graph, "policy", "measures", false);
        pass_list_want(list, list->sets[POOL_SET], self->measures);
    } else if (point == AFTER_MARKING) {
        coverage_add_passes(&self->coverage, list, 0, self->measures);
    } else if (point == AFTER_DRAWING && self->has_costs) {
        add_cost_pass(self, list,
                      (Pass){"features/policy/count_drawn_pages.comp", "merge", .size = ITEMS_OF(QUEUE_REQUESTS),
                             .uses = {.reads = {R_REQUESTS}}});
        add_cost_pass(self, list,
                      (Pass){"features/policy/count_triangles.comp", "merge", .size = ITEMS_OF(QUEUE_VISIBLE),
                             .uses = {.reads = {R_QUEUE(QUEUE_DRAWS), R_GEOMETRY, R_INSTANCES}}, .by_leader = true});
    }
}

static void free_feature(Feature *feature) {
    Steering *self = (Steering *)feature;
    gpu_batch_free(self->batch);
    for (Steered *steered = self->configurations; steered < self->configurations + MAX_CONFIGURATIONS; steered++) {
        for (int kind = 0; kind < SHADOW_POLICY_KINDS; kind++)
            gpu_buffer_free(self->gpu, &steered->overall[kind]);
        for (int i = 0; i < FRAMES_IN_FLIGHT; i++)
            arrfree(steered->frames[i].loads);
        arrfree(steered->shadows);
        arrfree(steered->loads);
    }
    free(self);
}

Steering *steering_create(Gpu *gpu, bool needs_costs) {
    Steering *self = NEW(Steering);
    self->feature = (Feature){.add_passes = add_passes,
                              .needs_drawing = needs_drawing,
                              .direct_lights = direct_lights,
                              .plan = plan,
                              .bind = bind,
                              .read_back = read_back,
                              .collect = collect,
                              .free = free_feature};
    self->gpu = gpu;
    self->has_costs = needs_costs;
    return self;
}
