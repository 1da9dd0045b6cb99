#include "base/output_file.h"
#include "base/text.h"
#include "cli/replay_options.h"
#include "cli/verify_view.h"
#include "run/verify_run.h"

// A run that was cut short leaves no JUnit file, which could not say so.
static bool report(const Arguments *arguments, const Verdict *verdict, bool complete, OutputFile *junit, Error *error) {
    FILE *stream = junit->stream == stdout ? stderr : stdout;
    if (junit->stream && complete) {
        verdict_print_junit(verdict, junit->stream);
        if (!output_commit(junit, error))
            return false;
    }
    if (arguments->json)
        verdict_print_json(verdict, complete, stream);
    else
        verdict_print(verdict, stream);
    return verdict_check(verdict, error);
}

static bool run_verify(const Arguments *arguments, Error *error) {
    const char *junit_path = argument_text(arguments, "junit", NULL);
    if (arguments->json && text_equal(junit_path, "-"))
        return fail_input(error, "--json and --junit cannot both go to standard output");
    Session session;
    OutputFile junit = {0};
    bool ok = session_prepare(&session, arguments, error);
    Verdict verdict = {.trace = arguments->operands[0],
                       .strict = argument_given(arguments, "strict"),
                       .warmup = session.options.warmup};
    ok = ok && (!junit_path || output_open(&junit, junit_path, error)) && verify_run(&session, &verdict, error) &&
         report(arguments, &verdict, !session.replay->interrupted, &junit, error);
    output_discard(&junit);
    verdict_free(&verdict);
    session_close(&session);
    return ok;
}

static const Option options[] = {
    {"strict", OPTION_FLAG, .help = "Fail on any stale pixel, even one that the model accepts"},
    {"junit", OPTION_TEXT, "FILE", .help = "Also write the result as JUnit XML"},
    {0},
};

const Command verify_command = {
    .name = "verify",
    .operands = "TRACE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Check the cache's invariants, and its shadows against freshly drawn ones",
    .description = "Staleness that the model accepts on purpose is listed with its reason and instance.\n"
                   "Any other, or a broken invariant, gives exit status 1.",
    .options = {options, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim verify traces/wind-bounds.jsonl",
                 "vsmsim verify city.jsonl --resolution 960x540 --strict --junit verify.xml"},
    .run = run_verify,
};
