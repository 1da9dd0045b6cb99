#include "base/interrupt.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/replay_options.h"
#include "cli/verify_view.h"
#include "run/sweep/runner.h"
#include "run/verify_run.h"

typedef struct {
    const Arguments *arguments;
    FILE *stream;
    JsonWriter json;
    OutputFile junit;
    JunitCase *cases; // stb_ds
    // With several traces.
    Runner runner; // keeps the device, and so its kernels, from one to the next
    VerdictSum sum;
} Verification;

static Verdict begin_verdict(const Verification *verification, const Session *session) {
    return (Verdict){.strict = argument_given(verification->arguments, "strict"), .warmup = session->options.warmup};
}

// A run that was cut short leaves no JUnit file, which could not say so.
static bool save_junit(Verification *verification, const char *subject, Error *error) {
    if (!verification->junit.stream || interrupt_requested())
        return true;
    junit_write(verification->junit.stream, "verify", subject, verification->cases, arrlenu(verification->cases));
    return output_commit(&verification->junit, error);
}

static bool verify_one(Verification *verification, Error *error) {
    const Arguments *arguments = verification->arguments;
    Session session;
    bool ok = session_prepare(&session, arguments, error);
    Verdict verdict = begin_verdict(verification, &session);
    ok = ok && verify_run(&session, &verdict, error);
    if (ok)
        verdict_add_cases(&verdict, "", &verification->cases);
    ok = ok && save_junit(verification, arguments->operands[0], error);
    if (ok && arguments->json) {
        json_begin_object(&verification->json, NULL);
        verdict_write_members(&verdict, !session.replay->interrupted, &verification->json);
        json_end_object(&verification->json);
    } else if (ok) {
        verdict_print(&verdict, "", verification->stream);
    }
    ok = ok && verdict_check(&verdict, error);
    verdict_free(&verdict);
    session_close(&session);
    return ok;
}

static void report_verdict(Verification *verification, const char *trace, const Verdict *verdict, bool complete) {
    bool passed = verdict_passed(verdict);
    verdict_sum_add(&verification->sum, verdict);
    char *name = format_text("%s: ", trace);
    char *label = format_text("%s %s", !passed ? "FAILED" : complete ? "passed" : "stopped", name);
    if (verification->junit.stream)
        verdict_add_cases(verdict, name, &verification->cases);
    if (verification->arguments->json)
        verdict_write_members(verdict, complete, &verification->json);
    else if (passed)
        verdict_print_counts(verdict, label, STYLE_PLAIN, verification->stream);
    else
        verdict_print(verdict, label, verification->stream);
    free(label);
    free(name);
}

static void report_fault(Verification *verification, const char *trace, const Error *fault) {
    verdict_sum_add_fault(&verification->sum, fault);
    arrput(verification->cases, ((JunitCase){format_text("%s: replay", trace), "the trace could not be replayed",
                                             copy_text(fault->message)}));
    if (verification->arguments->json) {
        json_write_bool(&verification->json, "passed", false);
        json_write_text(&verification->json, "error", fault->message);
    } else {
        print_styled(verification->stream, STYLE_BAD, "FAILED %s: %s", trace, fault->message);
    }
}

// False when there is no going on: a trace's fault does not cost the others their results, but a lost device does.
static bool verify_next(Verification *verification, const char *trace, Error *error) {
    if (!runner_open(&verification->runner, error))
        return false;
    Session session;
    bool replayed = session_prepare_for(&session, verification->arguments, trace, error);
    session.plan.gpu = verification->runner.gpu;
    Verdict verdict = begin_verdict(verification, &session);
    replayed = replayed && verify_run(&session, &verdict, error);
    if (replayed || !interrupt_requested()) {
        if (verification->arguments->json) {
            json_begin_object(&verification->json, NULL);
            json_write_text(&verification->json, "trace", trace);
        }
        if (replayed)
            report_verdict(verification, trace, &verdict, !session.replay->interrupted);
        else
            report_fault(verification, trace, error);
        if (verification->arguments->json)
            json_end_object(&verification->json);
        fflush(verification->stream);
    }
    verdict_free(&verdict);
    session_close(&session);
    return interrupt_requested() || !verification->runner.gpu->lost;
}

static void report_total(Verification *verification, bool complete) {
    const VerdictSum *sum = &verification->sum;
    bool passed = sum->worst == STATUS_OK;
    if (verification->arguments->json) {
        json_end_array(&verification->json);
        json_write_bool(&verification->json, "passed", passed);
        json_write_bool(&verification->json, "complete", complete);
        verdict_write_counts(&sum->counts, &verification->json);
        json_end_object(&verification->json);
        return;
    }
    char *label = format_text("Traces: %s, of which failed: %s. ", number_text_grouped((double)sum->traces).text,
                              number_text_grouped((double)(sum->failed + sum->not_replayed)).text);
    verdict_print_counts(&sum->counts, label, passed ? STYLE_GOOD : STYLE_BAD, verification->stream);
    free(label);
}

// So that a bad option is refused once, and not for each trace.
static bool check_options(const Arguments *arguments, Error *error) {
    ReplayOptions replay;
    if (!replay_options_parse(arguments, &replay, error))
        return false;
    setting_layers_free(&replay.layers);
    return import_options_check(arguments, error);
}

static bool verify_many(Verification *verification, Error *error) {
    const Arguments *arguments = verification->arguments;
    verification->runner.device = argument_text(arguments, "device", NULL);
    interrupt_catch();
    if (!check_options(arguments, error) || !runner_open(&verification->runner, error))
        return false;
    if (arguments->json) {
        json_begin_object(&verification->json, NULL);
        json_begin_array(&verification->json, "traces");
    }
    bool ok = true;
    for (size_t i = 0; ok && i < arguments->operand_count && !interrupt_requested(); i++)
        ok = verify_next(verification, arguments->operands[i], error);
    if (!ok)
        verification->sum.worst = STATUS_SYSTEM_FAILED;
    report_total(verification, ok && !interrupt_requested());
    runner_close(&verification->runner);
    return ok && save_junit(verification, NULL, error) && verdict_sum_check(&verification->sum, error);
}

static bool run_verify(const Arguments *arguments, Error *error) {
    const char *junit_path = argument_text(arguments, "junit", NULL);
    if (arguments->json && text_equal(junit_path, "-"))
        return fail_input(error, "--json and --junit cannot both go to standard output");
    FILE *stream = text_equal(junit_path, "-") ? stderr : stdout;
    Verification verification = {arguments, stream, .json = {.stream = stream, .indented = true}};
    bool ok = (!junit_path || output_open(&verification.junit, junit_path, error)) &&
              (arguments->operand_count > 1 ? verify_many : verify_one)(&verification, error);
    output_discard(&verification.junit);
    verdict_cases_free(verification.cases);
    return ok;
}

static const Option options[] = {
    {"strict", OPTION_FLAG, .help = "Fail on any stale pixel, even one that the model accepts"},
    {"junit", OPTION_TEXT, "FILE", .help = "Also write the result as JUnit XML"},
    {0},
};

const Command verify_command = {
    .name = "verify",
    .operands = "TRACE...",
    .min_operands = 1,
    .max_operands = ANY_NUMBER,
    .summary = "Check the cache's invariants, and its shadows against freshly drawn ones",
    .description = "Staleness that the model accepts on purpose is listed with its reason and instance.\n"
                   "Any other, or a broken invariant, gives exit status 1.\n"
                   "Several traces share one device, and get a line each and a total.",
    .options = {options, REPLAY_OPTION_TABLES},
    .examples = {"vsmsim verify traces/wind-bounds.jsonl",
                 "vsmsim verify city.jsonl --resolution 960x540 --strict --junit verify.xml",
                 "vsmsim verify level.jsonl patrol.jsonl"},
    .run = run_verify,
};
