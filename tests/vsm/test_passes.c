// The pipeline's list of passes: what each declares, what is left out, and how many dispatches they come to.
#include "base/json_writer.h"
#include "support/pipeline.h"
#include "support/random_trace.h"
#include "support/sample_scenes.h"
#include "vsm/commands.h"

static FILE *dispatch_log;
static size_t dispatch_count;

static void write_resources(JsonWriter *json, const char *key, const Graph *graph, const Resource *list,
                            size_t length) {
    json_begin_array(json, key);
    for (size_t i = 0; i < length && list[i]; i++)
        json_write_text(json, NULL, graph->resources[list[i]].name);
    json_end_array(json);
}

static const char *saved_module(Spirv code) {
    const char *name = textf("%p.spv", (const void *)code.words);
    return file_exists(scratch_path(name)) ? scratch_path(name)
                                           : scratch_bytes(name, code.words, code.count * sizeof *code.words);
}

static void log_dispatch(const Graph *graph, const Dispatch *dispatch) {
    const Pass *pass = dispatch->pass;
    JsonWriter json = {.stream = dispatch_log};
    json_begin_object(&json, NULL);
    json_write_text(&json, "shader", pass->shader);
    json_begin_array(&json, "modules");
    if (pass->record) {
        json_write_text(&json, NULL, saved_module(gpu_shader(textf("%s.vert", pass->shader))));
        json_write_text(&json, NULL, saved_module(gpu_shader(textf("%s.frag", pass->shader))));
    } else {
        json_write_text(&json, NULL, saved_module(dispatch->code.words ? dispatch->code : gpu_shader(pass->shader)));
    }
    json_end_array(&json);
    json_write_text(&json, "set", graph->resources[target_resource(pass->set, R_PAGES)].name);
    json_write_integer(&json, "variant", dispatch_variant(dispatch) | (pass->record ? VARIANT_MASKS : 0));
    json_write_integer(&json, "round", pass->round);
    json_write_integer(&json, "index", pass->record ? pass->size.queue : pass->index);
    json_write_integer(&json, "queue", pass->size.queue);
    write_resources(&json, "reads", graph, pass->uses.reads, COUNT_OF(pass->uses.reads));
    write_resources(&json, "writes", graph, pass->uses.writes, COUNT_OF(pass->uses.writes));
    write_resources(&json, "clears", graph, pass->uses.clears, COUNT_OF(pass->uses.clears));
    write_resources(&json, "adds", graph, pass->uses.adds, COUNT_OF(pass->uses.adds));
    write_resources(&json, "fills", graph, pass->uses.fills, COUNT_OF(pass->uses.fills));
    json_begin_object(&json, "counts");
    for (int id = 0; id < COUNTER_COUNT; id++)
        if (pass->counted[id])
            json_write_integer(&json, counter_table[id].full_name, id);
    json_end_object(&json);
    json_end_object(&json);
}

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void __real_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step);
void __wrap_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step);

// While dispatches are logged none runs, which saves compiling them.
void __wrap_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step) {
    dispatch_count += !frame->pipeline->gpu->rehearsing && !dispatch->code.words;
    if (dispatch_log)
        log_dispatch(&frame->pipeline->passes.graph, dispatch);
    else
        __real_dispatch_record(frame, dispatch, step);
}
// NOLINTEND(bugprone-reserved-identifier)

static bool ignore_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)context, (void)configuration, (void)result, (void)error;
    return true;
}

// Configuration i has `settings[i % 2]`.
static Replay *open_replay(const char *trace, const char *const settings[2], size_t count, Outputs outputs,
                           bool hardware) {
    SettingLayers two[] = {layers_from(settings[0]), layers_from(settings[1])}, layers[MAX_CONFIGURATIONS];
    for (size_t i = 0; i < count; i++)
        layers[i] = two[i % 2];
    Error error = {0};
    Replay *replay = replay_open(&(ReplayPlan){.playback = {.path = trace},
                                               .gpu = test_gpu(),
                                               .frame_limit = UINT64_MAX,
                                               .configurations = layers,
                                               .configuration_count = count,
                                               .outputs = outputs,
                                               .hardware_raster = hardware,
                                               .observer = {.on_frame = ignore_frame}},
                                 &error);
    setting_layers_free(&two[0]);
    setting_layers_free(&two[1]);
    assert_string_equal(error.message, "");
    return replay;
}

static void run_through(Replay *replay) {
    Error error = {0};
    replay_play(replay, ALL_FRAMES, (ReplayWatcher){0}, &error);
    replay_close(replay);
    assert_string_equal(error.message, "");
}

static void log_every_kind_of_pass(void) {
    const char *trace = busy_trace();
    const char *const everything[] = {
        "MaxPhysicalPages=8 DynamicHZB=1 MarkPagesUsingFroxels=1 sim.Policy=lhd sim.InvalidationPolicy=oldest",
        textf("MaxPhysicalPages=16 sim.Policy=worth sim.LightPolicy=stagger sim.InvalidationPolicy=%s",
              scratch_file("seen.glsl", "uint schedule(Page page) { return ~page.pixels; }"))};
    Outputs all =
        outputs_of((TestOptions){.hash_depth = true, .explain = true, .project = true, .verify = true, .error = true});
    run_through(open_replay(trace, everything, 2, all, false));
    run_through(open_replay(trace, (const char *[]){"MaxPhysicalPages=8", "MaxPhysicalPages=9"}, 2,
                            outputs_of((TestOptions){0}), false));
    run_through(open_replay(trace, everything, 1, outputs_of((TestOptions){0}), true));
    const uint32_t modes[] = {PICTURE_OVERDRAW, PICTURE_POOL, PICTURE_ERROR};
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        run_through(open_replay(trace, everything, 1, (Outputs){.picture = {modes[i], NULL, &(FrameRange){1, 1, 1}, 1}},
                                false));
    // So many rays that each local light takes a dispatch of its own.
    run_through(open_replay(trace, (const char *[]){"SMRT.RayCountLocal=64 SMRT.SamplesPerRayLocal=64", ""}, 1,
                            outputs_of((TestOptions){.project = true}), false));
    // As on GPUs without and with 64-bit atomics.
    Gpu *gpu = test_gpu(), real = *gpu;
    gpu->tuned_for_cpu = false;
    for (int wide = 0; wide < 2; wide++) {
        gpu->info.has_int64_atomics = wide;
        run_through(open_replay(trace, everything, 1, (Outputs){.log = LOG_REQUESTS}, false));
    }
    gpu->tuned_for_cpu = real.tuned_for_cpu;
    gpu->info = real.info;
}

TEST(every_pass_declares_what_its_shader_touches) {
    const char *path = scratch_path("dispatches.jsonl");
    dispatch_log = fopen(path, "w");
    log_every_kind_of_pass();
    fclose(dispatch_log);
    dispatch_log = NULL;
    Outcome outcome = shell("$PYTHON tests/vsm/check_uses.py %s", path);
    assert_string_equal(outcome.out, "");
    assert_string_equal(outcome.err, "");

    size_t count;
    const GpuShader *shaders = gpu_shaders(&count);
    for (size_t i = 0; i < count; i++)
        if (strstr(shaders[i].name, ".comp") && !strstr(shaders[i].name, "noise"))
            assert_contains(file_text(path), textf("\"%s\"", shaders[i].name));

    // The check can fail: on a read that is not declared, and on a counter.
    const char *edits[][2] = {{"s/,\"pools.static_layer\"//", "loads pools.static_layer"},
                              {"s/\"pages.merged\":[0-9]*//", "counts"}};
    for (size_t i = 0; i < COUNT_OF(edits); i++)
        assert_contains(
            shell("grep -m1 finish/merge %s | sed '%s' | $PYTHON tests/vsm/check_uses.py /dev/stdin", path, edits[i][0])
                .out,
            edits[i][1]);
}

TEST(any_queue_can_fill_and_only_passes_that_may_run_twice_are_undone) {
    Replay *replay = open_replay(busy_trace(), (const char *[]){"", ""}, 2,
                                 outputs_of((TestOptions){.explain = true, .verify = true, .error = true}), false);
    const Graph *graph = &replay->pipeline->passes.graph;
    bool runs[GRAPH_MAX_PASSES];
    memset(runs, true, sizeof runs);
    Schedule schedule = graph_schedule(graph, runs, false);
    for (size_t pass = 0; pass < graph->pass_count; pass++) {
        bool emptied[GRAPH_MAX_RESOURCES] = {false}, done[GRAPH_MAX_PASSES];
        emptied[graph->passes[pass].uses.fills[0]] = true;
        for (size_t i = 0; i < graph->pass_count; i++)
            done[i] = schedule.steps[i] <= schedule.steps[pass];
        graph_rewind(graph, emptied, done);
        for (size_t i = 0; i < graph->pass_count; i++)
            assert_true(done[i] || schedule.steps[i] > schedule.steps[pass] || graph_may_repeat(&graph->passes[i]));
        assert_int_equal(done[pass], graph->passes[pass].uses.fills[0] == R_NONE);
    }
    replay_close(replay);
}

// Fewer outputs only leave passes out. So if a table is too short for any command, these trip its assertion.
TEST(the_tables_have_room_for_every_output_at_once) {
    Outputs all =
        outputs_of((TestOptions){.hash_depth = true, .explain = true, .project = true, .verify = true, .error = true});
    all.second_mode = PICTURE_OVERDRAW;
    const char *trace = busy_trace();
    Gpu *gpu = test_gpu(), real = *gpu;
    size_t most_features = 0;
    for (uint32_t kind = 0; kind < 16; kind++) {
        bool hardware = kind & 1;
        gpu->tuned_for_cpu = kind & 2;
        gpu->info.has_int64_atomics = kind & 4;
        all.picture.mode = kind & 8 ? PICTURE_ERROR : PICTURE_OVERDRAW;
        Replay *replay = open_replay(trace, (const char *[]){"", ""}, hardware ? 1 : 2, all, hardware);
        while (replay->pipeline->features[most_features])
            most_features++;
        replay_close(replay);
    }
    gpu->tuned_for_cpu = real.tuned_for_cpu;
    gpu->info = real.info;
    assert_int_equal(most_features, MAX_FEATURES);
}

TEST(requests_alone_are_those_of_a_whole_run_and_need_no_pool) {
    for (uint32_t seed = 1; seed <= 3; seed++) {
        const History *whole = replay_file(random_trace(seed, false), NULL);
        const History *alone = replay_with((ReplaySpec){random_trace(seed, false), .options.requests_alone = true});
        assert_int_equal(arrlenu(alone->frames), arrlenu(whole->frames));
        for (size_t frame = 0; frame < arrlenu(whole->frames); frame++) {
            const PageRecord *a = whole->frames[frame].pages, *b = alone->frames[frame].pages;
            assert_int_equal(arrlenu(b), arrlenu(a));
            for (size_t i = 0; i < arrlenu(a); i++)
                assert_true(a[i].id == b[i].id && a[i].by_pixels == b[i].by_pixels && a[i].x == b[i].x &&
                            a[i].y == b[i].y);
        }
        assert_int_equal(target_set(POOL_SET)->targets->layers[LAYER_DYNAMIC].size, 0);
        assert_int_equal(target_set(POOL_SET)->queues.buffers[QUEUE_CANDIDATES].size, 0);
        assert_false(target_uses(target_set(POOL_SET), R_PAGES));
    }
}

// Policies' own kernels are not counted.
TEST(more_configurations_take_no_more_dispatches) {
    const char *const settings[] = {"MaxPhysicalPages=16 sim.Policy=lfu", "MaxPhysicalPages=24 sim.Policy=fifo"};
    const char *trace = busy_trace();
    size_t counts[2];
    dispatch_log = fopen("/dev/null", "w");
    for (int many = 0; many < 2; many++) {
        dispatch_count = 0;
        run_through(open_replay(trace, settings, many ? MAX_CONFIGURATIONS : 2,
                                outputs_of((TestOptions){.verify = true, .project = true, .error = true}), false));
        counts[many] = dispatch_count;
    }
    fclose(dispatch_log);
    dispatch_log = NULL;
    assert_true(counts[0] > 100);
    assert_int_equal(counts[1], counts[0]);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_pass_declares_what_its_shader_touches),
        cmocka_unit_test(any_queue_can_fill_and_only_passes_that_may_run_twice_are_undone),
        cmocka_unit_test(the_tables_have_room_for_every_output_at_once),
        cmocka_unit_test(requests_alone_are_those_of_a_whole_run_and_need_no_pool),
        cmocka_unit_test(more_configurations_take_no_more_dispatches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
