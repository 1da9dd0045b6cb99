#include "base/output_file.h"
#include "base/text.h"
#include "cli/session.h"
#include "cli/verdict.h"

static bool add_frame(void *context, size_t configuration, const FrameResult *result, Error *error) {
    (void)configuration, (void)error;
    verdict_add(context, result->stats.frame, result->findings);
    return true;
}

static bool check(const Verdict *verdict, Error *error) {
    if (verdict->violations)
        return fail_check(error, "the pipeline broke an invariant");
    if (verdict->unexplained_pixels)
        return fail_check(error, "%s stale pixels are unexplained",
                          number_text_grouped((double)verdict->unexplained_pixels).text);
    return verdict_passed(verdict) || fail_check(error, "%s pixels are stale, and --strict accepts none",
                                                 number_text_grouped((double)verdict->stale_pixels).text);
}

// A run that was cut short leaves no JUnit file, which could not say so.
static bool report(const Arguments *arguments, Verdict *verdict, bool complete, OutputFile *junit, Error *error) {
    FILE *stream = junit->stream == stdout ? stderr : stdout;
    verdict_finish(verdict);
    if (junit->stream && complete) {
        verdict_print_junit(verdict, junit->stream);
        if (!output_commit(junit, error))
            return false;
    }
    if (arguments->json)
        verdict_print_json(verdict, complete, stream);
    else
        verdict_print(verdict, stream);
    return check(verdict, error);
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
    session.plan.observer = (Observer){&verdict, .on_frame = add_frame};
    session.plan.frames.inspect = (InspectionOptions){.verify = true, .blame = true};
    ok = ok && (!junit_path || output_open(&junit, junit_path, error)) && session_open(&session, error) &&
         session_run(&session, ALL_FRAMES, error);
    if (ok)
        verdict.setup = session_setup(&session);
    ok = ok && report(arguments, &verdict, !session.replay->interrupted, &junit, error);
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
