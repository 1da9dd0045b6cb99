// Orders configurations by cost, with those that pay in quality behind those that do not. Quality is the error where
// that was measured, and otherwise the absence of flaws.
#pragma once

#include "run/sweep/baseline.h"
#include "run/sweep/score.h"

// Gravest first. A configuration is blurrier or staler in comparison with the best that does not overflow.
typedef enum { FLAW_OVERFLOW, FLAW_BLURRIER, FLAW_STALER, FLAW_COUNT } Flaw;

extern const char *const flaw_names[FLAW_COUNT];

typedef struct {
    size_t configuration;
    const cJSON *settings;
    Score score;
    bool flaws[FLAW_COUNT];
    size_t place; // from 1; equals share the best of their places
    bool tied;
    bool on_front; // no other beats it: see score_beats(). Without the error, only those without flaws take part.
    BaselineChange change;
} Rank;

// Both give an stb_ds array, best first.

// Of the complete runs on one trace.
Rank *rank_on_trace(const SweepResults *results, size_t trace);
// Of the configurations that are complete on every trace on which any is.
Rank *rank_overall(const SweepResults *results);

// The name of the counter that decides among equals in quality, or NULL if the runs have none for that.
const char *ranks_work_name(const Rank *ranks);
// As the members `ranked_by` and `ranking` of an open object.
void ranks_write_json(const Rank *ranks, JsonWriter *json);
