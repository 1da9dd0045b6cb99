#include "base/file.h"
#include "base/folder.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/cost_option.h"
#include "cli/replay_options.h"
#include "cli/sweep_view.h"
#include "cli/table.h"
#include "report/captured_timeline.h"
#include "report/notes.h"
#include "report/sweep_section.h"
#include "report/trace_replay.h"
#include "run/sweep/results.h"
#include "stats/capture.h"
#include "stats/run_list.h"

enum { MAX_RUNS = 8, DEFAULT_PICTURES = 3, MAX_PICTURES = 12 };

typedef struct {
    const Arguments *arguments;
    const char *trace, *sweep, *capture; // any may be NULL
    char **stats;                        // stb_ds: paths
    CostModel cost_model;
    Page page;
} Report;

static bool is_sweep(const char *folder) {
    char *index = path_join(folder, INDEX_NAME);
    bool found = path_exists(index);
    free(index);
    return found;
}

static bool add_folder(Report *report, const char *folder, Error *error) {
    if (is_sweep(folder)) {
        report->sweep = folder;
        return (report->arguments->operand_count == 1 && !report->trace) ||
               fail_input(error, "%s holds a sweep, which gets a report of its own", folder);
    }
    char **names = NULL;
    bool ok = stats_files_in(folder, &names, error) && (names || fail_input(error, "%s holds no stats files", folder));
    for (size_t i = 0; i < arrlenu(names); i++)
        arrput(report->stats, path_join(folder, names[i]));
    texts_free(names);
    return ok;
}

// A pipe is taken for stats, since looking would use it up.
static bool is_trace(const char *path) {
    Error ignored;
    if (text_equal(path, "-") || !path_is_regular_file(path))
        return false;
    Playback *playback = playback_open(&(PlaybackOptions){.path = path, .without_clusters = true}, &ignored);
    if (playback)
        playback_close(playback);
    return playback;
}

// The first option that was given and only means something to a replay, or NULL.
static const char *replay_option_given(const Arguments *arguments) {
    for (size_t i = 0; i < arrlenu(arguments->given); i++) {
        const char *name = arguments->given[i].option->name;
        if (!text_equal(name, "output") && !text_equal(name, "range") && !text_equal(name, "warmup") &&
            !text_equal(name, "json") && !text_equal(name, "cost-model") && !text_equal(name, "baseline"))
            return name;
    }
    return NULL;
}

static bool sort_operands(Report *report, Error *error) {
    const Arguments *arguments = report->arguments;
    report->trace = argument_text(arguments, "trace", NULL);
    for (size_t i = 0; i < arguments->operand_count; i++) {
        const char *path = arguments->operands[i];
        if (path_is_folder(path)) {
            if (!add_folder(report, path, error))
                return false;
        } else if (capture_is_file(path)) {
            if (report->capture)
                return fail_input(error, "a report takes one capture");
            report->capture = path;
        } else if (!report->trace && is_trace(path)) {
            report->trace = path;
        } else {
            arrput(report->stats, copy_text(path));
        }
    }
    if (!report->trace && !arguments->operand_count)
        return fail_input(error, "report needs stats files, a sweep's folder or a trace");
    if (!report->sweep && argument_given(arguments, "baseline"))
        return fail_input(error, "--baseline applies to a sweep's folder; of several stats files, the first is it");
    if (report->capture && (report->trace || !report->stats))
        return fail_input(error, "a capture is laid over stats files, which `vsmsim run --camera-path` makes from it");
    if (!report->trace && replay_option_given(arguments))
        return fail_input(error, "--%s needs a trace to replay: add --trace FILE", replay_option_given(arguments));
    if (report->trace && arrlenu(report->stats) > 1)
        return fail_input(error, "a trace goes with one stats file, not with %zu", arrlenu(report->stats));
    size_t runs = arrlenu(report->stats) + (report->capture != NULL);
    return runs <= MAX_RUNS || fail_input(error, "a report compares up to %d runs, not %zu", MAX_RUNS, runs);
}

static bool add_trace(Report *report, Timeline *timeline, Error *error) {
    Arguments arguments = *report->arguments;
    arguments.operands = &report->trace;
    arguments.operand_count = 1;
    Session session;
    TraceReplay trace = {&session, .tries_advice = argument_given(&arguments, "try"),
                         .counts_error = argument_given(&arguments, "error"),
                         .picture_count = (size_t)argument_integer(&arguments, "pictures", DEFAULT_PICTURES)};
    bool ok = session_prepare(&session, &arguments, error) && trace_replay_write(&report->page, timeline, trace, error);
    session_close(&session);
    return ok;
}

static bool add_runs(Report *report, Error *error) {
    Selection selection = {.warmup = (uint64_t)argument_integer(report->arguments, "warmup", 0)};
    size_t count = MAX(arrlenu(report->stats), 1);
    Timeline *timelines = NEW_ARRAY(Timeline, count + 1);
    bool ok = selection_set_range(&selection, argument_text(report->arguments, "range", NULL), error);
    for (size_t i = 0; ok && i < count; i++) {
        timelines[i].selection = selection;
        timelines[i].cost_model = report->cost_model;
        ok = !report->stats || timeline_read(&timelines[i], report->stats[i], error);
    }
    ok = ok && (!report->trace || add_trace(report, timelines, error));
    if (ok && report->capture)
        ok = captured_timeline_read(&timelines[count++], report->capture, timelines, error);
    ok = ok && timelines_share_a_counter(timelines, count, error);
    if (ok)
        notes_write_json(timelines, count, &report->page.json);
    json_begin_array(&report->page.json, "runs");
    for (size_t i = 0; i < count; i++) {
        if (ok)
            timeline_write_json(&timelines[i], &report->page.json);
        timeline_free(&timelines[i]);
    }
    json_end_array(&report->page.json);
    free(timelines);
    return ok;
}

static bool add_sweep(Report *report, Error *error) {
    if (argument_given(report->arguments, "range"))
        return fail_input(error, "--range does not apply to a sweep");
    return sweep_section_write(&report->page, report->sweep, argument_integer(report->arguments, "warmup", -1),
                               argument_text(report->arguments, "baseline", NULL), &report->cost_model, error);
}

static void announce(const Report *report, const char *path) {
    if (report->arguments->json) {
        JsonWriter json = {.stream = stdout, .indented = true};
        json_begin_object(&json, NULL);
        json_write_text(&json, "path", path);
        json_write_text(&json, "kind",
                        report->sweep                                   ? "sweep"
                        : arrlenu(report->stats) > 1 || report->capture ? "comparison"
                                                                        : "run");
        json_end_object(&json);
    } else if (!text_equal(path, "-")) {
        print_styled(stdout, STYLE_PLAIN, "Wrote %s", path);
    }
}

static bool run_report(const Arguments *arguments, Error *error) {
    const char *path = argument_text(arguments, "output", NULL);
    if (arguments->json && text_equal(path, "-"))
        return fail_input(error, "--json and the page cannot both go to standard output");
    Report report = {.arguments = arguments};
    OutputFile file = {0};
    page_begin(&report.page);
    // The output opens last, when every input is known and protected from it.
    bool ok = sort_operands(&report, error) && cost_option_parse(arguments, &report.cost_model, error) &&
              output_check(path, error) && (report.sweep ? add_sweep : add_runs)(&report, error) &&
              output_open(&file, path, error);
    page_end(&report.page, ok ? file.stream : NULL);
    char *kept_at = NULL;
    ok = ok && (interrupt_requested() ? output_commit_unfinished(&file, &kept_at, error) : output_commit(&file, error));
    if (ok)
        announce(&report, kept_at ? kept_at : path);
    free(kept_at);
    texts_free(report.stats);
    return ok;
}

static const Option options[] = {
    {"output", OPTION_TEXT, "FILE.html", "Where to write the page", .letter = 'o', .required = true},
    {"trace", OPTION_INPUT, "TRACE", .help = "Replay the run's trace too, for findings, culprits and pictures"},
    {"range", OPTION_TEXT, "FIRST:LAST", .help = "Only these frames; either end may be left out"},
    {"try", OPTION_FLAG, .help = "With a trace: replay each suggestion, and show what it changes"},
    ERROR_OPTION,
    {"pictures", OPTION_INTEGER, "N", "With a trace: picture the N worst frames; default: 3", .max = MAX_PICTURES},
    BASELINE_OPTION,
    {0},
};

const Command report_command = {
    .name = "report",
    .operands = "STATS...|DIR|TRACE",
    .max_operands = ANY_NUMBER,
    .summary = "Make one HTML page of plots that works offline",
    .description =
        "One stats file gives its timelines; with its trace, or from a trace alone, the page also says who is\n"
        "responsible. Several files are laid over each other, as is Unreal's CSV capture. A sweep's folder is\n"
        "ranked.",
    .options = {options, cost_option, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim report traces/who-invalidates.jsonl --try -o who.html",
                 "vsmsim report city.stats.jsonl.zst --trace city.jsonl -o city.html",
                 "vsmsim report before.stats.jsonl.zst after.stats.jsonl.zst -o change.html",
                 "vsmsim report pools/ -o pools.html"},
    .run = run_report,
};
