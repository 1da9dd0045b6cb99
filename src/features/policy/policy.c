#include "features/policy/policy.h"

#include "vsm/units.h"

#define ITEMS_PER_THREAD 16

static bool has_passes(const PolicyFrame *frame) {
    return frame->kernels[POLICY_EVICTION].code.words || frame->kernels[POLICY_INVALIDATION].code.words;
}

void policies_free(Policies *policies, Gpu *gpu) {
    future_free(policies->future);
    gpu_buffer_free(gpu, &policies->slots);
    for (int kind = 0; kind < POLICY_KINDS; kind++) {
        gpu_buffer_free(gpu, &policies->states[kind]);
        gpu_buffer_free(gpu, &policies->memories[kind]);
        gpu_buffer_free(gpu, &policies->overall[kind]);
    }
}

static void grow_state(Policies *policies, PolicyKind kind, const RasterTarget *canvas, const GpuBuffer *tables) {
    const char *purpose = "a policy's state";
    gpu_buffer_grow(canvas->gpu, &policies->slots, canvas->slot_count * sizeof(SlotFacts), purpose);
    gpu_buffer_grow(canvas->gpu, &policies->states[kind], canvas->slot_count * sizeof(uvec4), purpose);
    gpu_buffer_grow(canvas->gpu, &policies->overall[kind], sizeof(uint[2][POLICY_OVERALL_WORDS]), purpose);
    if (policies->kernels[kind].remembers)
        gpu_buffer_grow(canvas->gpu, &policies->memories[kind], tables->size, purpose);
}

static PolicyUniforms uniforms_of(const Scene *scene) {
    for (int view = 0; view < MAX_VIEWS; view++) {
        const Camera *camera = &scene->cameras[view];
        if (camera->active)
            return (PolicyUniforms){.cut = camera->cut,
                                    .camera = device_vector(camera->position),
                                    .forward = device_vector(camera->forward)};
    }
    return (PolicyUniforms){0};
}

PolicyFrame policies_plan(Policies *policies, Pass *pass, const GpuBuffer *tables, const Scene *scene, uint32_t tick,
                          bool restart) {
    PolicyFrame frame = {.policies = policies, .uniforms = uniforms_of(scene)};
    for (PolicyKind kind = 0; kind < POLICY_KINDS; kind++) {
        frame.kernels[kind] = policies->kernels[kind];
        if (frame.kernels[kind].code.words)
            grow_state(policies, kind, pass->canvas, tables);
    }
    Policing *policing = &pass->uniforms.policing;
    policing->restart = restart;
    if (policies->future) {
        const uint32_t *next_ticks = future_of_frame(policies->future, tick, &policing->next_tick_count);
        policing->next_ticks = gpu_batch_copy(pass->batch, next_ticks, policing->next_tick_count * sizeof *next_ticks);
    }
    // Cache.AllocateViaLRU chooses between two forms of the engine's policy, and leaves the others alone.
    pass->uniforms.rules.flags |= flag_if(frame.kernels[POLICY_EVICTION].code.words, RULE_LRU);
    return frame;
}

static void run_stage(const PolicyFrame *frame, const Pass *pass, PolicyKind kind, uint32_t stage) {
    if (!frame->kernels[kind].code.words)
        return;
    PolicyUniforms uniforms = frame->uniforms;
    uniforms.slots = frame->policies->slots.address;
    uniforms.states = frame->policies->states[kind].address;
    uniforms.memories = frame->policies->memories[kind].address;
    uniforms.overall = frame->policies->overall[kind].address;
    uniforms.verdicts = pass->uniforms.target.pages +
                        (kind == POLICY_EVICTION ? offsetof(PhysicalPage, rank) : offsetof(PhysicalPage, priority));
    uniforms.halt = pass->uniforms.halt;
    uniforms.verdict_stride = sizeof(PhysicalPage) / sizeof(uint);
    uniforms.slot_count = pass->uniforms.target.slot_count;
    uniforms.tick = pass->uniforms.world.tick;
    uniforms.restart = pass->uniforms.policing.restart;
    uniforms.has_memories = frame->kernels[kind].remembers;

    Pass own = *pass;
    own.handle = gpu_batch_uniforms(pass->batch, &uniforms, sizeof uniforms);
    pass_each_thread(
        &own,
        (Kernel){"features/policy/driver.glsl", frame->kernels[kind].code, .variant = stage << POLICY_STAGE_SHIFT},
        stage == POLICY_STAGE_FRAME ? 1 : uniforms.slot_count);
}

static void each_slot(const PolicyFrame *frame, const Pass *pass, const char *shader) {
    if (has_passes(frame))
        pass_each_thread(pass, (Kernel){.shader = shader}, pass->uniforms.target.slot_count);
}

void policy_start_frame(const PolicyFrame *frame, const Pass *pass) {
    for (PolicyKind kind = 0; kind < POLICY_KINDS; kind++)
        if (frame->kernels[kind].has_overall_state)
            run_stage(frame, pass, kind, POLICY_STAGE_FRAME);
}

void policy_describe_pages(const PolicyFrame *frame, const Pass *pass) {
    each_slot(frame, pass, "features/policy/describe.comp");
}

void policy_judge_pages(const PolicyFrame *frame, const Pass *pass) {
    run_stage(frame, pass, POLICY_EVICTION, POLICY_STAGE_RANK);
    run_stage(frame, pass, POLICY_INVALIDATION, POLICY_STAGE_SCHEDULE);
}

void policy_note_allocation(const PolicyFrame *frame, const Pass *pass) {
    each_slot(frame, pass, "features/policy/record_allocation.comp");
}

void policy_measure_costs(const PolicyFrame *frame, const Pass *pass) {
    for (uint32_t post = 0; post < 2 && has_passes(frame); post++) {
        uint32_t capacity = pass->uniforms.target.queue_capacity[QUEUE_RASTER_JOBS + post * QUEUES_PER_PASS];
        uint32_t threads = groups_for(capacity, ITEMS_PER_THREAD * ITEM_THREADS) * ITEM_THREADS;
        pass_each_thread(pass, (Kernel){"features/policy/measure.comp", .post = post, .index = threads}, threads);
    }
}

void policy_call_hooks(const PolicyFrame *frame, const Pass *pass) {
    for (PolicyKind kind = 0; kind < POLICY_KINDS; kind++)
        run_stage(frame, pass, kind, POLICY_STAGE_HOOKS);
}
