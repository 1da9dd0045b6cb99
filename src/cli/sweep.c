#include "run/sweep/sweep.h"
#include "base/clock.h"
#include "base/interrupt.h"
#include "base/memory.h"
#include "base/progress.h"
#include "cli/cost_option.h"
#include "cli/runner_session.h"
#include "cli/sweep_view.h"
#include "cli/table.h"

#include <inttypes.h>
#include <string.h>

static void on_progress(void *context, double done, size_t total) {
    progress_update(context, (uint64_t)done, done / (double)total);
}

static bool parse_plan(const Arguments *arguments, SettingGrid *grid, SweepPlan *plan, Error *error) {
    plan->folder = argument_text(arguments, "output", NULL);
    if (!*plan->folder || strcmp(plan->folder, "-") == 0)
        return fail_input(error, "--output takes the name of a folder");
    for (size_t i = 0; argument_at(arguments, "vary", i); i++)
        if (!grid_add_axis(grid, argument_at(arguments, "vary", i), error))
            return fail_within(error, "--vary");
    plan->baseline = argument_text(arguments, "baseline", NULL);
    return ranking_options_check(arguments, error) &&
           shard_parse(argument_text(arguments, "shard", "1/1"), &plan->shard, error);
}

static void print_outcome(const SweepResults *results, const Runner *runner, double seconds, const char *folder) {
    size_t made = 0, reused = 0;
    for (size_t i = 0; i < arrlenu(results->runs); i++) {
        reused += results->runs[i].reused;
        made += results->runs[i].stats && !results->runs[i].reused;
    }
    print_styled(stderr, STYLE_PLAIN, "Runs: %zu made, %zu reused, of %zu. Replays: %" PRIu64 ", in %.1f s. Stats: %s",
                 made, reused, arrlenu(results->runs), runner->replays, seconds, folder);
    if (interrupt_requested())
        warning("interrupted; the same command goes on from here");
}

static bool run_plan(const Arguments *arguments, SweepPlan *plan, RunnerSession *session, Error *error) {
    Runner *runner = &session->runner;
    if (!cost_option_parse(arguments, &runner->cost_model, error) ||
        !stats_parts_parse(arguments, &runner->cost_model, &runner->parts, error))
        return false;
    Progress progress = progress_begin("runs");
    plan->traces = session->traces;
    plan->trace_count = arrlenu(session->traces);
    plan->layers = &session->options.layers;
    plan->context = &progress;
    interrupt_catch();
    SweepResults results;
    bool ok = sweep_run(plan, runner, &results, error) &&
              sweep_results_add_time(&results, plan->folder, &runner->cost_model, error);
    progress_end(&progress);
    if (ok) {
        sweep_results_print(&results, arguments);
        print_outcome(&results, runner, clock_seconds() - progress.started_at, plan->folder);
    }
    ok = ok && sweep_results_check(&results, error);
    sweep_results_free(&results);
    return ok;
}

static bool run_sweep(const Arguments *arguments, Error *error) {
    SettingGrid grid = {0};
    SweepPlan plan = {.grid = &grid, .on_progress = on_progress};
    RunnerSession session = {0};
    bool ok = parse_plan(arguments, &grid, &plan, error) && runner_session_prepare(&session, arguments, error) &&
              run_plan(arguments, &plan, &session, error);
    runner_session_close(&session);
    grid_free(&grid);
    return ok;
}

static const Option options[] = {
    {"vary", OPTION_TEXT, "NAME=a,b,c", .help = "Values for a setting; repeatable, and every combination is run"},
    {"output", OPTION_TEXT, "DIR", "The folder for the stats and index.json", .letter = 'o', .required = true},
    {"shard", OPTION_TEXT, "I/N", .help = "Make only the Ith of N equal parts of the runs"},
    {0},
};

const Command sweep_command = {
    .name = "sweep",
    .operands = "TRACE...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .summary = "Replay traces under every combination of settings, and rank the combinations",
    .description = "Results in DIR are reused while their inputs are unchanged, so the same command resumes a sweep.",
    .options = {options, ranking_options, parts_options, runner_options, cost_option, REPLAY_OPTION_TABLES},
    .examples =
        {"vsmsim sweep city.jsonl --vary MaxPhysicalPages=512,1024,2048 --vary sim.Policy=lru,lfu -o pools",
         "vsmsim sweep city.jsonl --vary sim.Policy=lru,lfu --counters pages.new,lru -o policies",
         "vsmsim sweep traces/*.jsonl --vary sg.ShadowQuality=high,epic --error --baseline sg.ShadowQuality=epic -o q",
         "vsmsim sweep traces/*.jsonl --vary sg.ShadowQuality=medium,high,epic --shard 2/8 -o tiers"},
    .run = run_sweep,
};
