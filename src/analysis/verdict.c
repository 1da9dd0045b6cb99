#include "analysis/verdict.h"

#include "base/maths.h"
#include "base/memory.h"
#include "base/text.h"

#include <string.h>

static void add_to_row(VerdictRow **rows, VerdictTotal one) {
    VerdictRow row = {{one.rule ? one.rule : one.instance, one.reason}, one};
    VerdictRow *known = hmgetp_null(*rows, row.key);
    if (!known) {
        row.value.worst = one.count;
        row.value.frames = 1;
        row.value.first_frame = one.last_frame;
        hmputs(*rows, row);
        return;
    }
    known->value.count += one.count;
    known->value.worst = MAX(known->value.worst, one.count);
    known->value.frames++;
    known->value.last_frame = one.last_frame;
}

void verdict_add(Verdict *verdict, int64_t frame, const Findings *findings) {
    bool warming_up = verdict->frames++ < verdict->warmup;
    for (size_t i = 0; i < arrlenu(findings->violations); i++) {
        Violation violation = findings->violations[i];
        verdict->violations += violation.count;
        add_to_row(&verdict->broken,
                   (VerdictTotal){.rule = violation.rule, .count = violation.count, .last_frame = frame});
    }
    for (size_t i = 0; i < arrlenu(findings->stale); i++) {
        Staleness stale = findings->stale[i];
        if (warming_up && stale.reason != STALE_UNEXPLAINED)
            continue;
        verdict->stale_pixels += stale.pixels;
        verdict->unexplained_pixels += stale.reason == STALE_UNEXPLAINED ? stale.pixels : 0;
        arrput(verdict->entries, ((StaleEntry){frame, stale}));
        add_to_row(&verdict->stale,
                   (VerdictTotal){
                       .instance = stale.instance, .reason = stale.reason, .count = stale.pixels, .last_frame = frame});
    }
}

static int compare_rows(const void *left, const void *right) {
    const VerdictTotal *a = &((const VerdictRow *)left)->value, *b = &((const VerdictRow *)right)->value;
    if ((a->reason == STALE_UNEXPLAINED) != (b->reason == STALE_UNEXPLAINED))
        return a->reason == STALE_UNEXPLAINED ? -1 : 1;
    if (a->count != b->count)
        return a->count > b->count ? -1 : 1;
    if (a->reason != b->reason)
        return a->reason > b->reason ? -1 : 1;
    return strcmp(a->instance ? a->instance : "", b->instance ? b->instance : "");
}

void verdict_finish(Verdict *verdict) {
    if (hmlenu(verdict->stale))
        qsort(verdict->stale, hmlenu(verdict->stale), sizeof(VerdictRow), compare_rows);
}

bool verdict_passed(const Verdict *verdict) {
    return !verdict->violations && !(verdict->strict ? verdict->stale_pixels : verdict->unexplained_pixels);
}

bool verdict_check(const Verdict *verdict, Error *error) {
    if (verdict->violations)
        return fail_check(error, "the pipeline broke an invariant");
    if (verdict->unexplained_pixels)
        return fail_check(error, "%s stale pixels are unexplained",
                          number_text_grouped((double)verdict->unexplained_pixels).text);
    return verdict_passed(verdict) || fail_check(error, "%s pixels are stale, and --strict accepts none",
                                                 number_text_grouped((double)verdict->stale_pixels).text);
}

void verdict_free(Verdict *verdict) {
    arrfree(verdict->entries);
    hmfree(verdict->broken);
    hmfree(verdict->stale);
}

void verdict_sum_add(VerdictSum *sum, const Verdict *verdict) {
    bool passed = verdict_passed(verdict);
    sum->traces++;
    sum->failed += !passed;
    sum->worst = MAX(sum->worst, passed ? STATUS_OK : STATUS_CHECK_FAILED);
    sum->counts.frames += verdict->frames;
    sum->counts.violations += verdict->violations;
    sum->counts.stale_pixels += verdict->stale_pixels;
    sum->counts.unexplained_pixels += verdict->unexplained_pixels;
}

void verdict_sum_add_fault(VerdictSum *sum, const Error *fault) {
    sum->traces++;
    sum->not_replayed++;
    sum->worst = MAX(sum->worst, fault->status);
}

bool verdict_sum_check(const VerdictSum *sum, Error *error) {
    if (sum->worst != STATUS_OK)
        error_set(error, sum->worst, "of %zu traces, %zu did not pass and %zu could not be replayed", sum->traces,
                  sum->failed, sum->not_replayed);
    return sum->worst == STATUS_OK;
}
