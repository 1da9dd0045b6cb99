// Totals of the broken invariants and stale pixels that verification finds over a run.
#pragma once

#include "base/error.h"
#include "stats/counters.h"
#include "stats/findings.h"
#include "stats/setup.h"

typedef struct {
    int64_t frame;
    Staleness staleness;
} StaleEntry;

// One broken rule, or one reason and instance, over all frames.
typedef struct {
    const char *rule, *instance;
    uint32_t reason;
    uint64_t count, worst, frames; // of pixels, or of pages that break the rule
    int64_t first_frame, last_frame;
} VerdictTotal;

typedef struct {
    struct {
        const char *text;
        uint64_t reason;
    } key;
    VerdictTotal value;
} VerdictRow;

// Start with the first two set. The arrays and hash maps are stb_ds's, and the texts are the replay's.
typedef struct {
    bool strict;
    uint64_t warmup; // frames whose accepted staleness is left out
    uint64_t frames, violations, stale_pixels, unexplained_pixels;
    StaleEntry *entries;
    VerdictRow *broken, *stale;
    RunSetup setup;
} Verdict;

void verdict_add(Verdict *verdict, int64_t frame, const Findings *findings);
// After the last frame: puts the largest totals first.
void verdict_finish(Verdict *verdict);
bool verdict_passed(const Verdict *verdict);
// Fails, with the gravest reason, unless it passed.
bool verdict_check(const Verdict *verdict, Error *error);
void verdict_free(Verdict *verdict);

// Over several traces. Zeroed, it is empty.
typedef struct {
    Verdict counts; // frames, violations and pixels alone
    size_t traces, failed, not_replayed;
    Status worst;
} VerdictSum;

void verdict_sum_add(VerdictSum *sum, const Verdict *verdict);
// For a trace that could not be replayed.
void verdict_sum_add_fault(VerdictSum *sum, const Error *fault);
// Fails, with the gravest status, unless all passed.
bool verdict_sum_check(const VerdictSum *sum, Error *error);
