#include "analysis/explain/output.h"
#include "base/memory.h"
#include "cli/cost_option.h"
#include "cli/explain_view.h"
#include "cli/replay_options.h"
#include "run/trials.h"

enum { DEFAULT_ROWS = 10 };

static const Option options[] = {
    {"frame", OPTION_INTEGER, "N", "Explain this frame alone", .max = MAX_FRAME_NUMBER},
    {"range", OPTION_TEXT, "FIRST:LAST", .help = "Explain these frames; either end may be left out"},
    {"mark", OPTION_TEXT, "LABEL", .help = "Explain the frames under this mark"},
    {"try", OPTION_FLAG, .help = "Replay once more for each suggestion, and order them by what they save"},
    {"project", OPTION_FLAG, .help = "Project the shadows onto every pixel, and count that in the cost"},
    {"error", OPTION_FLAG, .help = "Compare the shadows with ray-traced ones, and give each saving's price in error"},
    {"top", OPTION_INTEGER, "N", "Rows in each ranking; default: 10, or with --json all", .min = 1, .max = 1e15},
    {"markdown", OPTION_FLAG, .help = "Print Markdown, for a pull request or a job summary"},
    {0},
};

static void print_json(const ExplainRun *run, size_t top) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_write_bool(&json, "complete", run->complete);
    run_setup_write_members(session_setup(run->session), &json);
    explanation_write_members(&run->explanation, run->advice, top, &json);
    json_end_object(&json);
}

static bool run_explain(const Arguments *arguments, Error *error) {
    Session session;
    ExplainRun run = {
        .parts = {.shading = argument_given(arguments, "project"), .error = argument_given(arguments, "error")}};
    run.explanation.selection.mark = argument_text(arguments, "mark", NULL);
    bool tries = argument_given(arguments, "try");
    bool ok = session_prepare(&session, arguments, error) && cost_option_parse(arguments, &run.cost_model, error) &&
              frame_options_parse(arguments, &run.explanation.selection, error) &&
              (!tries || session_keep_trace(&session, error)) && explain_run(&run, &session, error);
    if (ok && tries)
        trials_run(&run);
    size_t top = (size_t)argument_integer(arguments, "top", arguments->json ? INT64_MAX : DEFAULT_ROWS);
    if (ok && arguments->json)
        print_json(&run, top);
    else if (ok)
        explanation_print(&run, top, argument_given(arguments, "markdown"));
    explain_run_free(&run);
    session_close(&session);
    return ok;
}

const Command explain_command = {
    .name = "explain",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Say what the shadows cost, who is responsible, and what to change",
    .description =
        "After the findings, the cost is divided among causes, instances, groups, lights and levels. Then come\n"
        "histograms of reuse distance and page lifetime, and a map of the cost from above.",
    .options = {options, cost_option, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim explain traces/who-invalidates.jsonl --try", "vsmsim explain city.jsonl --frame 412",
                 "vsmsim explain city.jsonl --mark market --warmup 2 --json"},
    .run = run_explain,
};
