// Findings in plain words: what costs the most, the evidence, and what to change.
#pragma once

#include "analysis/explain/cure.h"
#include "analysis/explain/explanation.h"

typedef struct {
    const char *kind;
    const char *subject;  // a group's, a light's or an instance's id; NULL for a crowd, or where none is to blame
    const char **members; // stb_ds array: the subject, or the crowd's ids, costliest first
    char *headline, *evidence;
    uint64_t cost;
    bool of_quality; // shadows suffer, so it comes first whatever it costs
    bool is_symptom; // other findings are behind most of its cost, so it does not lead until it is tried
    Cure *cures;     // stb_ds array, never empty, the gentlest first
} Advice;

// An stb_ds array, costliest first, which points into the finished explanation.
Advice *advise(const Explanation *explanation, const Settings *settings);
// Once cures have been tried: judges them against `before`, and puts what saves most first, among the findings and
// among each one's cures. Findings for which nothing helped go last.
void advice_order_by_saving(Advice *advice, const Totals *before);
// Whether its cures were tried, and all in vain.
bool advice_is_in_vain(const Advice *advice);
void advice_free(Advice *advice);

// Such as "61%" or "0.4%".
typedef struct {
    char text[24];
} Percent;

Percent percent_of(uint64_t part, uint64_t whole);
