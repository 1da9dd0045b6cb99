#include "cli/cost_option.h"
#include "cli/sweep_view.h"
#include "run/sweep/baseline.h"
#include "run/sweep/shards.h"

static bool run_join(const Arguments *arguments, Error *error) {
    const char *output = argument_text(arguments, "output", arguments->operand_count == 1 ? *arguments->operands : "");
    if (!*output)
        return fail_input(error, "joining several folders needs --output DIR");
    CostModel model;
    if (!ranking_options_check(arguments, error) || !cost_option_parse(arguments, &model, error))
        return false;
    SweepResults results;
    bool ok = shards_join(arguments->operands, arguments->operand_count, output, &results, error) &&
              sweep_results_set_baseline(&results, argument_text(arguments, "baseline", NULL), error) &&
              sweep_results_add_time(&results, output, &model, error);
    if (ok)
        sweep_results_print(&results, arguments);
    ok = ok && sweep_results_check(&results, error) && shards_check_whole(&results, error);
    sweep_results_free(&results);
    return ok;
}

static const Option options[] = {
    {"output", OPTION_TEXT, "DIR", "The folder for the whole sweep (default: the only one given)", .letter = 'o'},
    {0},
};

const Command join_command = {
    .name = "join",
    .operands = "DIR...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .summary = "Put a sweep's shards together, check that no run is missing, and rank the whole",
    .options = {options, ranking_options, cost_option},
    .examples = {"vsmsim join node1/pools node2/pools -o pools", "vsmsim join pools"},
    .run = run_join,
};
