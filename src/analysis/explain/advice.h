// Findings in plain words: what costs the most, the evidence, and what to change.
#pragma once

#include "analysis/explain/explanation.h"
#include "analysis/explain/remedy.h"

typedef struct {
    const char *kind;
    const char *subject; // a group's or a light's id, or NULL
    char *headline, *evidence, *suggestion;
    double weight; // its share of the redraws or triangles; above 1 when shadows suffer
    Remedy remedy;
    bool tried;
    Totals trial; // of the same frames, replayed with the remedy
} Advice;

// An stb_ds array, weightiest first, which points into the explanation.
Advice *advise(const Explanation *explanation, const Settings *settings);
void advice_free(Advice *advice);

// Such as "61%" or "0.4%".
typedef struct {
    char text[24];
} Percent;

Percent percent_of(uint64_t part, uint64_t whole);
