// A sweep and a search trace each frame's truth once, however many replays they take.
#include "run/tune/tune.h"
#include "support/drivers.h"
#include "support/pipeline.h"
#include "support/random_trace.h"
#include "vsm/commands.h"

enum { FRAMES = 4 };

static size_t traced_frames, compared_frames;

// NOLINTBEGIN(bugprone-reserved-identifier): the linker's names
void __real_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step);
void __wrap_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step);

// A frame counts once for each replay in which it has such a pass, although a halt has it recorded again.
void __wrap_dispatch_record(const Frame *frame, const Dispatch *dispatch, uint32_t step) {
    bool is_first = frame_world(frame)->tick > frame->pipeline->submitted && !frame->pipeline->gpu->rehearsing;
    const char *shader = dispatch->pass->shader;
    bool compares = strstr(shader, "error/compare");
    static uint32_t last_ticks[2];
    if (is_first && strstr(shader, "features/error/") && last_ticks[compares] != frame_world(frame)->tick) {
        last_ticks[compares] = frame_world(frame)->tick;
        ++*(compares ? &compared_frames : &traced_frames);
    }
    __real_dispatch_record(frame, dispatch, step);
}
// NOLINTEND(bugprone-reserved-identifier)

// The ball is drawn as a box, which bulges out of it, unless r.StaticMeshLODDistanceScale is tiny.
static const char *ball_trace(double camera_height) {
    trace_begin(50, 37);
    trace_at(0, "{'op':'mesh','id':'ball','shape':'sphere','lods':[{'mesh':'box','screen_size':4}]}," GROUND SUN,
             ADD("ball", "ball", "'scale':3,'position':[0,2,0],'nanite':false"),
             LIGHT("lamp", "point", "'position':[3,5,1],'range':14"));
    trace_add(0, CAMERA("'position':[0,%g,5],'look_at':[0,1,0]"), camera_height);
    for (int frame = 1; frame < FRAMES; frame++)
        trace_add(frame, UPDATE("ball", "'position':[%g,2,0]"), frame * 0.4);
    return trace_end(FRAMES - 1);
}

static void ignore_progress(void *context, size_t jobs, double share) {
    (void)context, (void)jobs, (void)share;
}

static void ignore_job(void *context, Job *job) {
    (void)context, (void)job;
}

static Runner begin_counting(uint64_t memory_limit) {
    traced_frames = compared_frames = 0;
    return (Runner){.memory_limit = memory_limit,
                    .frame_limit = UINT64_MAX,
                    .parts.error = true,
                    .observer = {NULL, ignore_progress, .on_done = ignore_job},
                    .gpu = test_gpu()};
}

static void end_runner(Runner *runner) {
    runner->gpu = NULL;
    runner_close(runner);
}

static Job run_job(Runner *runner, const PlaybackOptions *trace) {
    Job job = {.layers = layers_from("MaxPhysicalPages=64")};
    assert_true(runner_run(runner, trace, &job, 1, &(Error){0}));
    setting_layers_free(&job.layers);
    return job;
}

TEST(later_replays_trace_nothing_and_count_what_a_lone_run_does) {
    const char *const settings[] = {"r.StaticMeshLODDistanceScale=0.001", "", "r.ScreenPercentage=50",
                                    "sim.ErrorSamples=64", "sim.ErrorSamples=64 ResolutionLodBiasDirectional=3"};
    const PlaybackOptions trace = {.path = ball_trace(7)};
    Job jobs[COUNT_OF(settings)];
    for (size_t i = 0; i < COUNT_OF(jobs); i++)
        jobs[i] = (Job){.layers = layers_from(textf("MaxPhysicalPages=64 %s", settings[i]))};
    Runner runner = begin_counting(1);
    assert_true(runner_run(&runner, &trace, jobs, COUNT_OF(jobs), &(Error){0}));
    assert_int_equal(compared_frames, COUNT_OF(jobs) * FRAMES);
    assert_int_equal(traced_frames, 2 * FRAMES); // once for each number of samples
    end_runner(&runner);
    for (size_t i = 0; i < COUNT_OF(jobs); i++) {
        const History *alone =
            replay_with((ReplaySpec){trace.path, textf("MaxPhysicalPages=64 %s", settings[i]), .options.error = true});
        const double *totals = jobs[i].summary.values[STATISTIC_TOTAL];
        assert_true(totals[COUNTER_ERROR_WRONG] > 0);
        assert_int_equal(totals[COUNTER_ERROR_WRONG], counter_total(alone, 0, "error.wrong"));
        assert_int_equal(totals[COUNTER_ERROR_PAIRS], counter_total(alone, 0, "error.pairs"));
        setting_layers_free(&jobs[i].layers);
    }
}

TEST(a_search_traces_each_trace_once) {
    const PlaybackOptions traces[] = {{.path = ball_trace(7)}, {.path = ball_trace(9), .resolution = {32, 18}}};
    SettingLayers layers = layers_from("MaxPhysicalPages=64 sg.ShadowQuality=3 Cache.FramesStaticThreshold=100 "
                                       "UseReceiverMaskLocal=0 UseReceiverMaskDirectional=1");
    TunePlan plan = {traces,
                     COUNT_OF(traces),
                     &layers,
                     .largest_pool = 128,
                     .max_error = 100,
                     .engine_only = true,
                     .on_progress = ignore_progress};
    Runner runner = begin_counting(0);
    Tuning tuning;
    assert_true(tune(&plan, &runner, &tuning, &(Error){0}));
    assert_true(runner.replays > 2 * COUNT_OF(traces));
    assert_int_equal(compared_frames, runner.replays * FRAMES);
    assert_int_equal(traced_frames, COUNT_OF(traces) * FRAMES);
    tuning_free(&tuning);
    end_runner(&runner);
    setting_layers_free(&layers);
}

TEST(another_trace_s_truth_is_refused) {
    PlaybackOptions trace = {.path = ball_trace(7)};
    Runner runner = begin_counting(0);
    runner.revisits_traces = true;
    assert_int_equal(run_job(&runner, &trace).error.status, STATUS_OK);
    trace.path = ball_trace(9);
    Job job = run_job(&runner, &trace);
    assert_contains(job.error.message, "the trace has changed");
    end_runner(&runner);
}

// In three replays. The output is each run's frames, and then the warnings.
static const char *swept(const char *before, const char *trace) {
    static int sweeps;
    const char *folder = scratch_path(textf("sweep%d", sweeps++));
    return shell_ok("(%s vsmsim sweep %s --error --frames 6 --resolution 96x54 --vary r.ScreenPercentage=100,50,75 "
                    "-o %s) >/dev/null 2>%s.log && zstdcat %s/*/*.zst | grep '\"type\":\"frame\"'; "
                    "grep -c 'cannot keep the truth' %s.log || true",
                    before, trace, folder, folder, folder, folder);
}

TEST(the_frames_are_the_same_bytes_on_two_streams_and_without_room) {
    const char *trace = random_trace(1, false);
    const char *alone = shell_ok("for percent in 100 50 75; do vsmsim run %s --error --frames 6 --resolution 96x54 "
                                 "--set r.ScreenPercentage=$percent -o - | grep '\"type\":\"frame\"'; done",
                                 trace);
    assert_string_equal(swept("", trace), textf("%s0\n", alone));
    assert_string_equal(swept(textf(LAVAPIPE " VSMSIM_NOISE=1 %s", side_queue()), trace), textf("%s0\n", alone));
    assert_string_equal(swept("ulimit -f 100; MESA_SHADER_CACHE_DISABLE=true", trace), textf("%s1\n", alone));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(later_replays_trace_nothing_and_count_what_a_lone_run_does),
        cmocka_unit_test(a_search_traces_each_trace_once),
        cmocka_unit_test(another_trace_s_truth_is_refused),
        cmocka_unit_test(the_frames_are_the_same_bytes_on_two_streams_and_without_room),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
