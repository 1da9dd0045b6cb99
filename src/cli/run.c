#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/profile.h"
#include "cli/session.h"
#include "cli/summary_view.h"
#include "stats/page_files.h"

enum { REQUESTS_FILE, PAGES_FILE, PROFILE_FILE, EXTRA_FILES };
static const char *const extra_options[EXTRA_FILES] = {"requests", "pages", "profile"};

typedef struct {
    const Arguments *arguments;
    Session session;
    Budgets budgets;
    StatsParts parts;
    char *stats_path;
    char *kept_at; // where the stats are instead, if they are unfinished and an earlier file has their name
    StatsWriter *writer;
    OutputFile extras[EXTRA_FILES];
    Profile profile;
    Summary summary;
    double replay_seconds;
    bool violated; // only the first such frame gets warnings
} Run;

static bool on_frame(void *context, size_t configuration, const FrameResult *frame, Error *error) {
    (void)configuration;
    Run *run = context;
    if (run->extras[REQUESTS_FILE].stream)
        requests_write(run->extras[REQUESTS_FILE].stream, frame);
    if (run->extras[PAGES_FILE].stream)
        pages_write(run->extras[PAGES_FILE].stream, frame);
    for (size_t i = 0; frame->findings && i < arrlenu(frame->findings->violations) && !run->violated; i++)
        warning("frame %lld breaks an invariant: %s", (long long)frame->stats.frame,
                frame->findings->violations[i].rule);
    run->violated |= frame->findings && arrlenu(frame->findings->violations);
    budgets_add(&run->budgets, &frame->stats);
    return stats_writer_add(run->writer, &frame->stats, error);
}

static void on_spans(void *context, int64_t frame, const GpuSpan *spans, size_t count) {
    profile_add(&((Run *)context)->profile, frame, spans, count);
}

static const char *output_path(const Run *run, int index) {
    return index == EXTRA_FILES ? run->stats_path : argument_text(run->arguments, extra_options[index], NULL);
}

static bool uses_standard_output(const Run *run) {
    for (int i = 0; i <= EXTRA_FILES; i++)
        if (output_path(run, i) && strcmp(output_path(run, i), "-") == 0)
            return true;
    return false;
}

static bool check_outputs(const Run *run, Error *error) {
    if (run->arguments->json && uses_standard_output(run))
        return fail_input(error, "--json and an output file cannot both go to standard output");
    const char *paths[EXTRA_FILES + 1];
    for (int i = 0; i <= EXTRA_FILES; i++)
        paths[i] = output_path(run, i);
    return output_check_all(paths, COUNT_OF(paths), error);
}

static bool prepare(Run *run, Error *error) {
    const Arguments *arguments = run->arguments;
    char *name = stats_name_of_trace(arguments->operands[0]);
    const char *path = argument_text(arguments, "output", NULL);
    run->stats_path = path ? copy_text(path) : format_text("%s" STATS_SUFFIX, name);
    free(name);
    run->parts = stats_parts_given(arguments);
    CounterSet counters = counter_set_of(run->parts);
    if (!check_outputs(run, error) || !session_prepare(&run->session, arguments, error) ||
        !budget_options_parse(arguments, &run->budgets, error) || !budgets_require(&run->budgets, &counters, error))
        return false;
    ReplayPlan *plan = &run->session.plan;
    plan->observer = (Observer){run, on_frame, on_spans};
    plan->frames.hash_depth = run->parts.depth_hash;
    plan->frames.inspect = (InspectionOptions){.project = run->parts.shading, .verify = run->parts.stale};
    plan->frames.log_pages = output_path(run, REQUESTS_FILE) || output_path(run, PAGES_FILE);
    plan->frames.timing = output_path(run, PROFILE_FILE) ? GPU_TIME_PASSES
                          : arguments->json              ? GPU_TIME_STAGES
                                                         : GPU_UNTIMED;
    return true;
}

static bool open_outputs(Run *run, Error *error) {
    for (int i = 0; i < EXTRA_FILES; i++)
        if (output_path(run, i) && !output_open(&run->extras[i], output_path(run, i), error))
            return false;
    if (run->extras[REQUESTS_FILE].stream)
        requests_write_heading(run->extras[REQUESTS_FILE].stream);
    if (run->extras[PAGES_FILE].stream)
        pages_write_heading(run->extras[PAGES_FILE].stream);
    if (run->extras[PROFILE_FILE].stream)
        profile_start_trace(&run->profile, run->extras[PROFILE_FILE].stream);
    StatsOptions options = session_stats_options(&run->session);
    options.path = run->stats_path;
    options.parts = run->parts;
    run->writer = stats_writer_open(&options, error);
    return run->writer;
}

static bool replay(Run *run, double start, Error *error) {
    bool ok = session_run(&run->session, ALL_FRAMES, error);
    RunEnd end = replay_end(run->session.replay, 0, ok);
    end.kept_at = &run->kept_at;
    ok = stats_writer_close(run->writer, end, &run->summary, error);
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
static void leave_stats_without_frames(Run *run, Error *error) {
    const ReplayOptions *given = &run->session.options;
    Settings settings;
    if (!setting_layers_resolve(&given->layers, &settings, error))
        return;
    StatsOptions options = {.path = run->stats_path,
                            .trace_path = run->arguments->operands[0],
                            .device = "",
                            .resolution = {given->resolution[0], given->resolution[1]},
                            .hardware_raster = given->hardware_raster,
                            .settings = &settings,
                            .layers = &given->layers,
                            .parts = run->parts,
                            .warmup = given->warmup};
    StatsWriter *writer = stats_writer_open(&options, error);
    RunEnd end = {.outcome = RUN_INTERRUPTED, .setup = run_setup_of(&settings, given->resolution)};
    if (writer && stats_writer_close(writer, end, &run->summary, error))
        summary_warn(&run->summary);
}

static const char *stats_place(const Run *run) {
    return run->kept_at ? run->kept_at : run->stats_path;
}

static void print_json(const Run *run) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    summary_write_members(&run->summary, &json);
    budgets_write_member(&run->budgets, &run->summary, &json);
    json_write_text(&json, "stats", stats_place(run));
    json_write_text(&json, "device", run->session.replay->pipeline->gpu->info.name);
    json_begin_object(&json, "seconds");
    json_write_number(&json, "load", run->session.replay->load_seconds);
    json_write_number(&json, "replay", run->replay_seconds);
    profile_write_stages(&run->profile, &json, "stages");
    json_end_object(&json);
    json_end_object(&json);
}

static void print_table(const Run *run) {
    FILE *stream = uses_standard_output(run) ? stderr : stdout;
    summary_print(&run->summary, (SummaryView){.budgets = &run->budgets}, stream);
    fprintf(stream, "\n%.1f frames/s on %s, after %.2f s of loading. Stats: ",
            (double)run->summary.frames / run->replay_seconds, run->session.replay->pipeline->gpu->info.name,
            run->session.replay->load_seconds);
    text_write(stream, stats_place(run), ESCAPE_TERMINAL);
    fputc('\n', stream);
}

static bool run_run(const Arguments *arguments, Error *error) {
    Run *run = NEW(Run);
    run->arguments = arguments;
    interrupt_catch();
    bool ok = prepare(run, error);
    double start = clock_seconds();
    ok = ok && session_open(&run->session, error);
    if (!ok && interrupt_requested())
        leave_stats_without_frames(run, error);
    ok = ok && open_outputs(run, error) && replay(run, start, error);
    if (ok) {
        (arguments->json ? print_json : print_table)(run);
        summary_warn(&run->summary);
        ok = budgets_check(&run->budgets, &run->summary, error);
    }
    for (int i = 0; i < EXTRA_FILES; i++)
        output_discard(&run->extras[i]);
    session_close(&run->session);
    budgets_free(&run->budgets);
    profile_free(&run->profile);
    free(run->stats_path);
    free(run->kept_at);
    free(run);
    return ok;
}

static const Option options[] = {
    {"output", OPTION_TEXT, "STATS", "Where to write the stats (default: NAME" STATS_SUFFIX ")", .letter = 'o'},
    {"requests", OPTION_TEXT, "FILE.csv", .help = "Write each frame's requested pages, for cache simulators"},
    {"pages", OPTION_TEXT, "FILE.csv", .help = "Write each requested page's light, address, state and cause"},
    {"profile", OPTION_TEXT, "FILE", .help = "Write the time of every pass as Chrome trace JSON, which Perfetto opens"},
    {0},
};

const Command run_command = {
    .name = "run",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Replay a trace through the shadow pipeline and write its statistics",
    .options = {options, parts_options, budget_option, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim run traces/courtyard.jsonl",
                 "vsmsim run city.jsonl --quality epic --warmup 2 -o epic.stats.jsonl.zst",
                 "vsmsim run city.jsonl --set MaxPhysicalPages=512 --budget 'pages.overflow.max<=0'"},
    .run = run_run,
};
