#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/cost_option.h"
#include "cli/replay_options.h"
#include "cli/sweep_view.h"
#include "cli/table.h"
#include "report/runs_section.h"
#include "report/sweep_section.h"
#include "report/trace_replay.h"

enum { MAX_RUNS = 8, DEFAULT_PICTURES = 3, MAX_PICTURES = 12 };

typedef struct {
    const Arguments *arguments;
    ReportInputs inputs;
    CostModel cost_model;
    Page page;
} Report;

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

static bool sort_operands(const Arguments *arguments, ReportInputs *inputs, Error *error) {
    inputs->trace = argument_text(arguments, "trace", NULL);
    if (!report_inputs_sort(inputs, arguments->operands, arguments->operand_count, error))
        return false;
    if (!inputs->trace && !arguments->operand_count)
        return fail_input(error, "report needs stats files, a sweep's folder or a trace");
    if (!inputs->sweep && argument_given(arguments, "baseline"))
        return fail_input(error, "--baseline applies to a sweep's folder; of several stats files, the first is it");
    if (inputs->capture && (inputs->trace || !inputs->stats))
        return fail_input(error, "a capture is laid over stats files, which `vsmsim run --camera-path` makes from it");
    if (!inputs->trace && replay_option_given(arguments))
        return fail_input(error, "--%s needs a trace to replay: add --trace FILE", replay_option_given(arguments));
    if (inputs->trace && arrlenu(inputs->stats) > 1)
        return fail_input(error, "a trace goes with one stats file, not with %zu", arrlenu(inputs->stats));
    size_t runs = arrlenu(inputs->stats) + (inputs->capture != NULL);
    return runs <= MAX_RUNS || fail_input(error, "a report compares up to %d runs, not %zu", MAX_RUNS, runs);
}

static bool add_trace(Report *report, Timeline *timeline, Error *error) {
    Arguments arguments = *report->arguments;
    arguments.operands = &report->inputs.trace;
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
    RunsSection runs = {0};
    bool ok = selection_set_range(&selection, argument_text(report->arguments, "range", NULL), error) &&
              runs_section_read(&runs, &report->inputs, selection, &report->cost_model, error) &&
              (!report->inputs.trace || add_trace(report, runs.timelines, error)) &&
              runs_section_write(&runs, report->inputs.capture, &report->page, error);
    runs_section_free(&runs);
    return ok;
}

static bool add_sweep(Report *report, Error *error) {
    if (argument_given(report->arguments, "range"))
        return fail_input(error, "--range does not apply to a sweep");
    return sweep_section_write(&report->page, report->inputs.sweep, argument_integer(report->arguments, "warmup", -1),
                               argument_text(report->arguments, "baseline", NULL), &report->cost_model, error);
}

static void announce(const Report *report, const char *path) {
    if (report->arguments->json) {
        JsonWriter json = {.stream = stdout, .indented = true};
        json_begin_object(&json, NULL);
        json_write_text(&json, "path", path);
        json_write_text(&json, "kind",
                        report->inputs.sweep                                          ? "sweep"
                        : arrlenu(report->inputs.stats) > 1 || report->inputs.capture ? "comparison"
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
    bool ok = sort_operands(arguments, &report.inputs, error) &&
              cost_option_parse(arguments, &report.cost_model, error) && output_check(path, error) &&
              (report.inputs.sweep ? add_sweep : add_runs)(&report, error) && output_open(&file, path, error);
    page_end(&report.page, ok ? file.stream : NULL);
    char *kept_at = NULL;
    ok = ok && (interrupt_requested() ? output_commit_unfinished(&file, &kept_at, error) : output_commit(&file, error));
    if (ok)
        announce(&report, kept_at ? kept_at : path);
    free(kept_at);
    report_inputs_free(&report.inputs);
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
