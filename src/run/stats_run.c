#include "run/stats_run.h"

#include "base/clock.h"
#include "base/memory.h"
#include "stats/choice.h"

static bool on_frame(void *context, size_t configuration, const FrameResult *frame, Error *error) {
    (void)configuration;
    StatsRun *run = context;
    if (run->extras[REQUESTS_FILE].stream)
        requests_write(&run->requests, run->extras[REQUESTS_FILE].stream, frame);
    if (run->extras[PAGES_FILE].stream)
        pages_write(run->extras[PAGES_FILE].stream, frame);
    for (size_t i = 0; frame->findings && i < arrlenu(frame->findings->violations) && !run->violated; i++)
        warning("frame %lld breaks an invariant: %s", (long long)frame->stats.frame,
                frame->findings->violations[i].rule);
    run->violated |= frame->findings && arrlenu(frame->findings->violations);
    FrameStats timed = cost_model_timed(&run->cost_model, &frame->stats);
    budgets_add(&run->budgets, &timed);
    return (!run->blame_log ||
            blame_log_add(run->blame_log, playback_scene(run->session.replay->playback), frame, run->writer, error)) &&
           stats_writer_add(run->writer, &timed, error);
}

static void on_spans(void *context, int64_t frame, const GpuSpan *spans, size_t count, uint32_t frames) {
    profile_add(&((StatsRun *)context)->profile, frame, spans, count, frames);
}

static void complete_plan(StatsRun *run) {
    ReplayPlan *plan = &run->session.plan;
    plan->observer = (Observer){run, .on_frame = on_frame, .on_spans = on_spans};
    plan->outputs.counters = counters_to_count(run->parts);
    for (size_t i = 0; i < arrlenu(run->budgets.items); i++) {
        CounterId id = run->budgets.items[i].measure.counter;
        plan->outputs.counters.has[id] |= id != COUNTER_TIME_SHADOW_MS;
    }
    plan->outputs.log = run->paths[REQUESTS_FILE] || run->paths[PAGES_FILE] ? LOG_PAGE_STATES : LOG_NOTHING;
    plan->outputs.evidence = run->blames || run->requests.with_costs;
    plan->outputs.counters.has[COUNTER_WORK_COST] |= plan->outputs.evidence;
    run->blame_log = run->blames ? blame_log_create(run->parts.shading) : NULL;
    plan->timing = run->paths[PROFILE_FILE] ? GPU_TIME_PASSES : run->times_stages ? GPU_TIME_STAGES : GPU_UNTIMED;
}

static bool open_outputs(StatsRun *run, Error *error) {
    for (int i = 0; i < EXTRA_FILES; i++)
        if (run->paths[i] && !output_open(&run->extras[i], run->paths[i], error))
            return false;
    if (run->extras[REQUESTS_FILE].stream)
        requests_write_heading(&run->requests, run->extras[REQUESTS_FILE].stream);
    if (run->extras[PAGES_FILE].stream)
        pages_write_heading(run->extras[PAGES_FILE].stream);
    if (run->extras[PROFILE_FILE].stream)
        profile_start_trace(&run->profile, run->extras[PROFILE_FILE].stream);
    StatsOptions options = session_stats_options(&run->session);
    options.path = run->paths[STATS_FILE];
    options.parts = run->parts;
    run->writer = stats_writer_open(&options, error);
    return run->writer;
}

static bool play(StatsRun *run, double start, Error *error) {
    bool ok = session_play(&run->session, ALL_FRAMES, error);
    RunEnd end = replay_end(run->session.replay, 0, ok);
    end.kept_at = &run->kept_at;
    ok = stats_writer_close(run->writer, end, &run->summary, error);
    run->summary.set.has[COUNTER_TIME_SHADOW_MS] = run->cost_model.given;
    profile_end_trace(&run->profile);
    // These files cannot say that they are incomplete.
    for (int i = 0; i < EXTRA_FILES; i++) {
        if (ok && end.outcome == RUN_COMPLETE)
            ok = output_commit(&run->extras[i], error);
        else
            output_keep_partial(&run->extras[i]);
    }
    run->replay_seconds = clock_seconds() - start - run->session.replay->load_seconds;
    return ok;
}

// The trace's header may be unread, so the file's has what the command line gives, and no device.
bool stats_run_leave_empty(StatsRun *run, const char *trace, Error *error) {
    const ReplayOptions *given = &run->session.options;
    Settings settings;
    if (!setting_layers_resolve(&given->layers, &settings, error))
        return false;
    StatsOptions options = {.path = run->paths[STATS_FILE],
                            .trace_path = trace,
                            .device = "",
                            .resolution = {given->resolution[0], given->resolution[1]},
                            .hardware_raster = given->hardware_raster,
                            .settings = &settings,
                            .layers = &given->layers,
                            .parts = run->parts,
                            .warmup = given->warmup};
    StatsWriter *writer = stats_writer_open(&options, error);
    RunEnd end = {.outcome = RUN_INTERRUPTED, .setup = run_setup_of(&settings, given->resolution)};
    return writer && stats_writer_close(writer, end, &run->summary, error);
}

bool stats_run(StatsRun *run, Error *error) {
    complete_plan(run);
    double start = clock_seconds();
    return session_open(&run->session, error) && open_outputs(run, error) && play(run, start, error);
}

const char *stats_run_place(const StatsRun *run) {
    return run->kept_at ? run->kept_at : run->paths[STATS_FILE];
}

void stats_run_free(StatsRun *run) {
    for (int i = 0; i < EXTRA_FILES; i++)
        output_discard(&run->extras[i]);
    session_close(&run->session);
    blame_log_free(run->blame_log);
    budgets_free(&run->budgets);
    requests_writer_free(&run->requests);
    profile_free(&run->profile);
    free(run->kept_at);
}
