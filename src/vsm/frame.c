// Records a frame's passes in steps, and takes it back to where it can go on after a halt.
#include "vsm/frame.h"

#include "base/memory.h"
#include "vsm/commands.h"
#include "vsm/noise.h"
#include "vsm/pipeline.h"

#include <string.h>

#define STEPS_PER_STREAM 256
_Static_assert(GRAPH_MAX_PASSES < STEPS_PER_STREAM, "each pass may take a step");

#define EACH_TARGET(target, frame, wanted) \
    for (TargetFrame * (target) = (frame)->targets; (target) < (frame)->targets + (frame)->pipeline->passes.set_count; \
         (target)++) \
        if ((target)->set->stream == (wanted))

// As in PassArguments. A frame's camera stream comes before its main one. Step 0 is before all passes.
static uint32_t step_number(const Frame *frame, Stream stream, uint32_t step) {
    return (frame_world(frame)->tick * MAX_STREAMS + (stream == MAIN_STREAM)) * STEPS_PER_STREAM + step;
}

static GpuPlace halt_word(const Pipeline *pipeline, Stream stream) {
    return gpu_place(&pipeline->halt, stream * sizeof(uint));
}

static void bind_configurations(Frame *frame) {
    Pipeline *pipeline = frame->pipeline;
    for (size_t i = 0; i < arrlenu(frame->caches); i++)
        cache_bind(pipeline->caches[i], pool_uniforms(frame, i));
    uint32_t all[MAX_CONFIGURATIONS];
    for (uint32_t i = 0; i < MAX_CONFIGURATIONS; i++)
        all[i] = i;
    // It is first, so that no block of uniforms has the handle 0.
    frame->all_configurations =
        gpu_batch_uniforms_address(frame->batch, gpu_batch_uniforms(frame->batch, all, sizeof all));
    EACH_FEATURE (feature, pipeline, bind) {
        (*feature)->bind(*feature, frame);
    }
}

static void bind_buffers(Frame *frame, Stream stream) {
    EACH_TARGET (target, frame, stream) {
        if (queues_are_indirect(&target->set->queues))
            gpu_batch_allow_indirect(target->batch);
        target_frame_bind(target, frame->ring_index);
        gpu_scene_bind(&frame->pipeline->gpu_scene, stream, &target->block.frame.world);
        target->block.frame.halt = halt_word(frame->pipeline, stream).address;
    }
    if (stream == MAIN_STREAM)
        bind_configurations(frame);
    EACH_TARGET (target, frame, stream) {
        size_t bytes = sizeof(FrameUniforms) + configuration_count(target->set) * sizeof(Uniforms);
        target->handle = gpu_batch_uniforms(target->batch, &target->block, bytes);
    }
}

// Where each pass's dispatches start, and after them the end.
typedef struct {
    size_t at[GRAPH_MAX_PASSES + 1];
} Starts;

// A pass whose queue nothing fills in this frame is left out, and then so are those that it would feed.
static Starts add_dispatches(Frame *frame, Stream stream) {
    const bool *done = frame->streams[stream].done;
    const PassList *list = &frame->pipeline->passes;
    Starts starts = {0};
    bool filled[GRAPH_MAX_RESOURCES] = {false};
    arrclear(frame->dispatches);
    for (size_t i = 0; i < list->graph.pass_count; i++) {
        const Pass *pass = &list->passes[i];
        bool starved =
            pass->size.source == SIZE_FROM_QUEUE && !filled[target_resource(pass->set, R_QUEUE(pass->size.queue))];
        if (list->graph.passes[i].live && pass->set->stream == stream && !done[i] && !starved)
            dispatch_add_all(frame, pass);
        starts.at[i + 1] = arrlenu(frame->dispatches);
        if (!done[i] && starts.at[i + 1] == starts.at[i])
            continue;
        for (size_t n = 0; n < COUNT_OF(pass->uses.fills); n++)
            filled[pass->uses.fills[n]] = true;
        for (size_t n = 0; n < COUNT_OF(pass->uses.adds); n++)
            filled[pass->uses.adds[n]] = true;
    }
    return starts;
}

static void record_pass(const Frame *frame, Stream stream, const Starts *starts, size_t pass) {
    uint32_t step = step_number(frame, stream, frame->streams[stream].schedule.steps[pass]);
    for (size_t i = starts->at[pass]; i < starts->at[pass + 1]; i++)
        dispatch_record(frame, &frame->dispatches[i], step);
}

static void record_steps(const Frame *frame, Stream stream, const Starts *starts) {
    const StreamFrame *own = &frame->streams[stream];
    for (uint32_t step = 1; step <= own->schedule.step_count; step++) {
        for (size_t pass = 0; pass < frame->pipeline->passes.graph.pass_count; pass++)
            if (own->schedule.steps[pass] == step)
                record_pass(frame, stream, starts, pass);
        gpu_batch_barrier(own->batch);
    }
}

// Passes are in order here. A stage with nothing to do is timed too, so that every frame has the same stages.
static void record_stages(const Frame *frame, Stream stream, const Starts *starts) {
    const Graph *graph = &frame->pipeline->passes.graph;
    const StreamFrame *own = &frame->streams[stream];
    uint32_t step = 0;
    for (size_t pass = 0; pass < graph->pass_count; pass++) {
        if (own->schedule.steps[pass] > step) {
            gpu_batch_barrier(own->batch);
            step = own->schedule.steps[pass];
        }
        if (graph->passes[pass].live && frame->pipeline->passes.passes[pass].set->stream == stream && !own->done[pass])
            gpu_batch_stage(own->batch, graph->passes[pass].stage);
        record_pass(frame, stream, starts, pass);
    }
    gpu_batch_barrier(own->batch);
}

static void read_back(Frame *frame, Stream stream) {
    Pipeline *pipeline = frame->pipeline;
    EACH_TARGET (target, frame, stream) {
        target->results =
            gpu_batch_read_back(target->batch, target->controls, configuration_count(target->set) * sizeof(Control));
    }
    if (stream != MAIN_STREAM)
        return;
    for (size_t i = 0; i < arrlenu(frame->caches) && pipeline->options.log != LOG_NOTHING; i++)
        cache_read_back(pipeline->caches[i], &frame->caches[i], frame->batch, pipeline->options.log);
    EACH_FEATURE (feature, pipeline, read_back) {
        (*feature)->read_back(*feature, frame);
    }
}

void frame_record(Frame *frame, Stream stream, bool from_start) {
    const Pipeline *pipeline = frame->pipeline;
    StreamFrame *own = &frame->streams[stream];
    bool timed = frame->timed_for;
    gpu_batch_begin(own->batch, from_start, timed ? pipeline->options.timing : GPU_UNTIMED);
    if (from_start)
        memset(own->done, 0, sizeof own->done);
    bind_buffers(frame, stream);
    Starts starts = add_dispatches(frame, stream);
    bool runs[GRAPH_MAX_PASSES];
    for (size_t i = 0; i < pipeline->passes.graph.pass_count; i++)
        runs[i] = starts.at[i + 1] > starts.at[i];
    own->schedule = graph_schedule(&pipeline->passes.graph, runs, timed);
    if (from_start && pipeline->gpu->noise_seed)
        noise_record(frame, stream, step_number(frame, stream, 0));
    (timed ? record_stages : record_steps)(frame, stream, &starts);
    read_back(frame, stream);
}

// 0 if there was none.
static uint32_t halted_step(Frame *frame, Stream stream) {
    EACH_TARGET (target, frame, stream) {
        for (uint32_t n = 0; n < configuration_count(target->set); n++)
            if (target->results[n].halted_step)
                return target->results[n].halted_step % STEPS_PER_STREAM;
    }
    return 0;
}

bool frame_halted(Frame *frame, Stream stream) {
    return halted_step(frame, stream) != 0;
}

void frame_note_counts(Frame *frame, Stream stream) {
    EACH_TARGET (target, frame, stream) {
        memcpy(target->set->queues.last_counts, target->results->queue_counts, sizeof target->set->queues.last_counts);
    }
}

static void grow_full_queues(const TargetFrame *target, bool *emptied) {
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++) {
        uint32_t needed = 0;
        for (uint32_t i = 0; i < configuration_count(target->set); i++)
            needed = MAX(needed, target->results[i].queue_counts[queue]);
        if (needed <= target->block.frame.queue_capacity[queue])
            continue;
        queues_grow_after_halt(&target->set->queues, queue, needed);
        emptied[target_resource(target->set, R_QUEUE(queue))] = true;
    }
}

static void rewind_control(const Frame *frame, const TargetSet *set, const bool *emptied, Control *control) {
    const PassList *list = &frame->pipeline->passes;
    control->halted_step = 0;
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++)
        if (emptied[target_resource(set, R_QUEUE(queue))])
            control->queue_counts[queue] = 0;
    for (size_t i = 0; i < list->graph.pass_count; i++) {
        const CounterBank *bank = &list->passes[i].bank;
        if (list->passes[i].set == set && bank->exclusive && !frame->streams[set->stream].done[i])
            memset(&control->counters[bank->first_sum], 0, counter_bank_sums(bank) * sizeof(uvec2));
    }
}

static void rewind_target(const Frame *frame, const TargetFrame *target, const bool *emptied) {
    const TargetSet *set = target->set;
    uint32_t count = configuration_count(set);
    Control *controls = memcpy(NEW_ARRAY(Control, count), target->results, count * sizeof(Control));
    for (uint32_t i = 0; i < count; i++) {
        rewind_control(frame, set, emptied, &controls[i]);
        if (memchr(&emptied[target_resource(set, R_BIN_COUNTS)], true, ROUND_COUNT))
            gpu_zero(set->gpu, &set->targets[i].bin_counts);
    }
    gpu_write(set->gpu, target->controls, controls, count * sizeof(Control));
    free(controls);
    for (uint32_t queue = 0; queue < QUEUE_COUNT; queue++) {
        uvec4 empty = queues_empty_dispatch(&set->queues, queue);
        if (emptied[target_resource(set, R_QUEUE(queue))])
            gpu_write(set->gpu, gpu_place_after(target->dispatches.place, queue * sizeof empty), &empty, sizeof empty);
    }
}

void frame_rewind(Frame *frame, Stream stream) {
    Pipeline *pipeline = frame->pipeline;
    const Graph *graph = &pipeline->passes.graph;
    StreamFrame *own = &frame->streams[stream];
    uint32_t last = halted_step(frame, stream);
    for (size_t i = 0; i < graph->pass_count; i++)
        own->done[i] |= own->schedule.steps[i] && own->schedule.steps[i] <= last;
    bool emptied[GRAPH_MAX_RESOURCES] = {false};
    EACH_TARGET (target, frame, stream) {
        grow_full_queues(target, emptied);
    }
    graph_rewind(graph, emptied, own->done);
    EACH_TARGET (target, frame, stream) {
        rewind_target(frame, target, emptied);
    }
    gpu_write(pipeline->gpu, halt_word(pipeline, stream), &(uint){0}, sizeof(uint));
}
