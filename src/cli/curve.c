#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/curve_view.h"
#include "cli/replay_options.h"
#include "run/curve_run.h"

#include <string.h>

static const Option own_options[] = {
    {"requests", OPTION_INPUT, "FILE.csv", .help = "Read the pages from a file that `run --requests` wrote"},
    {"pools", OPTION_TEXT, "A,B,C|all",
     .help = "The pool sizes to list, in pages; default: a spread around the demand"},
    {"no-optimal", OPTION_FLAG, .help = "Leave out the optimum, which takes longer than LRU"},
    {"csv", OPTION_FLAG, .help = "Print the points as CSV"},
    {0},
};

static bool parse_pools(const char *list, size_t **pools, Error *error) {
    char *copy = copy_text(list);
    bool ok = true;
    for (char *rest = copy; ok && rest;) {
        double pool;
        ok = text_to_number(text_trim(strsep(&rest, ",")), &pool) && pool >= 1 && pool <= MAX_CURVE_POOL &&
             pool == floor(pool);
        if (ok)
            arrput(*pools, (size_t)pool);
    }
    free(copy);
    return ok || fail_input(error, "--pools takes 'all' or sizes from 1 to %d pages, such as 512,1024, not '%s'",
                            MAX_CURVE_POOL, list);
}

static bool gather_requests(CurveRun *run, const Arguments *arguments, Error *error) {
    const char *requests = argument_text(arguments, "requests", NULL);
    if (arguments->operand_count + (requests != NULL) != 1)
        return fail_input(error, "curve takes either a trace or --requests FILE.csv");
    if (!requests &&
        (text_ends_with(arguments->operands[0], ".csv") || text_ends_with(arguments->operands[0], ".csv.zst")))
        requests = arguments->operands[0];
    if (requests)
        return replay_options_parse(arguments, &run->session.options, error) && curve_run_read(run, requests, error);
    return session_prepare(&run->session, arguments, error) && curve_run_replay(run, error);
}

static bool run_curve(const Arguments *arguments, Error *error) {
    const char *pools = argument_text(arguments, "pools", NULL);
    bool every_size = pools && strcmp(pools, "all") == 0;
    CurveRun run = {.result.has_optimal = !argument_given(arguments, "no-optimal")};
    CurveResult *result = &run.result;
    bool ok =
        (!pools || every_size || parse_pools(pools, &result->pools, error)) && gather_requests(&run, arguments, error);
    if (ok) {
        curve_result_compute(result, run.log, run.session.options.warmup, every_size);
        if (arguments->json)
            curve_print_json(result);
        else
            (argument_given(arguments, "csv") ? curve_print_csv : curve_print_text)(result);
    }
    curve_run_free(&run);
    return ok;
}

const Command curve_command = {
    .name = "curve",
    .operands = "[TRACE]",
    .max_operands = 1,
    .summary = "New pages against pool size, for LRU and for the offline optimum",
    .description =
        "Replays the trace once with dynamic resolution off, and works out every pool size from its requests.",
    .options = {own_options, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim curve patrol.jsonl --quality epic", "vsmsim curve patrol.jsonl --pools all --csv",
                 "vsmsim curve --requests requests.csv --pools 512,1024,2048"},
    .run = run_curve,
};
