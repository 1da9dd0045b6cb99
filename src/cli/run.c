#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/cost_option.h"
#include "cli/replay_options.h"
#include "cli/summary_view.h"
#include "run/stats_run.h"
#include "stats/choice.h"

static bool uses_standard_output(const StatsRun *run) {
    for (int i = 0; i < RUN_FILES; i++)
        if (text_equal(run->paths[i], "-"))
            return true;
    return false;
}

static bool prepare(StatsRun *run, const Arguments *arguments, const char *default_path, Error *error) {
    run->paths[STATS_FILE] = argument_text(arguments, "output", default_path);
    run->paths[REQUESTS_FILE] = argument_text(arguments, "requests", NULL);
    run->paths[PAGES_FILE] = argument_text(arguments, "pages", NULL);
    run->paths[PROFILE_FILE] = argument_text(arguments, "profile", NULL);
    run->blames = argument_given(arguments, "blame");
    run->times_stages = arguments->json;
    run->requests.with_costs = argument_integer(arguments, "requests-format", 0) == 1;
    if (argument_given(arguments, "requests-format") && !run->paths[REQUESTS_FILE])
        return fail_input(error, "--requests-format needs --requests FILE.csv");
    if (arguments->json && uses_standard_output(run))
        return fail_input(error, "--json and an output file cannot both go to standard output");
    if (!cost_option_parse(arguments, &run->cost_model, error) ||
        !stats_parts_parse(arguments, &run->cost_model, &run->parts, error))
        return false;
    CounterSet counters = counters_on_offer(run->parts);
    return output_check_all(run->paths, RUN_FILES, error) && session_prepare(&run->session, arguments, error) &&
           cost_model_extend(&run->cost_model, &counters, error) &&
           budget_options_parse(arguments, &run->budgets, error) && budgets_require(&run->budgets, &counters, error);
}

static void print_json(const StatsRun *run) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    summary_write_members(&run->summary, &json);
    budgets_write_member(&run->budgets, &run->summary, &json);
    json_write_text(&json, "stats", stats_run_place(run));
    json_write_text(&json, "device", run->session.replay->pipeline->gpu->info.name);
    json_begin_object(&json, "seconds");
    json_write_number(&json, "load", run->session.replay->load_seconds);
    json_write_number(&json, "replay", run->replay_seconds);
    profile_write_stages(&run->profile, &json, "stages");
    json_end_object(&json);
    json_end_object(&json);
}

static void print_table(const StatsRun *run) {
    FILE *stream = uses_standard_output(run) ? stderr : stdout;
    summary_print(&run->summary, (SummaryView){.budgets = &run->budgets}, stream);
    fprintf(stream, "\n%.1f frames/s on %s, after %.2f s of loading. Stats: ",
            (double)run->summary.frames / run->replay_seconds, run->session.replay->pipeline->gpu->info.name,
            run->session.replay->load_seconds);
    text_write(stream, stats_run_place(run), ESCAPE_TERMINAL);
    fputc('\n', stream);
}

static bool run_run(const Arguments *arguments, Error *error) {
    StatsRun *run = NEW(StatsRun);
    const char *trace = arguments->operands[0];
    char *name = stats_name_of_trace(trace), *default_path = format_text("%s" STATS_SUFFIX, name);
    interrupt_catch();
    bool ok = prepare(run, arguments, default_path, error) && stats_run(run, error);
    if (!ok && !run->session.replay && interrupt_requested() && stats_run_leave_empty(run, trace, error))
        summary_warn(&run->summary);
    if (ok) {
        (arguments->json ? print_json : print_table)(run);
        summary_warn(&run->summary);
        ok = budgets_check(&run->budgets, &run->summary, error);
    }
    stats_run_free(run);
    free(default_path);
    free(name);
    free(run);
    return ok;
}

static const Option options[] = {
    {"output", OPTION_TEXT, "STATS", "Where to write the stats (default: NAME" STATS_SUFFIX ")", .letter = 'o'},
    {"blame", OPTION_FLAG,
     .help = "Keep each frame's cost by group and by light in the stats, so that diff can say who changed"},
    {"requests", OPTION_TEXT, "FILE.csv", .help = "Write each frame's requested pages, for cache simulators"},
    {"requests-format", OPTION_CHOICE, "plain|libcachesim",
     .help = "With libcachesim, each request also has its page's size and the cost of a miss; default: plain"},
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
    .options = {options, parts_options, budget_option, cost_option, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim run traces/courtyard.jsonl",
                 "vsmsim run city.jsonl --quality epic --warmup 2 -o epic.stats.jsonl.zst",
                 "vsmsim run city.jsonl --counters pages.new,lru",
                 "vsmsim run city.jsonl --set MaxPhysicalPages=512 --budget 'pages.overflow.max<=0'"},
    .run = run_run,
};
