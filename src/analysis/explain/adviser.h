// What the files behind advice.h share.
#pragma once

#include "analysis/explain/advice.h"
#include "base/text.h"

#define COUNT(number) number_text_grouped((double)(number)).text

typedef struct {
    const Explanation *explanation;
    const Totals *totals;
    const Settings *settings;
    Advice *list;
} Adviser;

// Whether a cost is large enough for a finding.
bool adviser_cares(const Adviser *adviser, uint64_t picoseconds);
// Adds "N% of the cost comes from SOURCE", and takes over `source`. The result is valid until the next call.
Advice *adviser_add(Adviser *adviser, const char *kind, uint64_t picoseconds, char *source);
// A setting plus `step`, or times `factor`, within its limits.
NumberText adviser_setting(const Adviser *adviser, SettingId id, double factor, double step);

// Whether turning the receiver masks off is likely to save more than it costs.
bool adviser_blames_mask(const Adviser *adviser);
void suggest_no_masks(Advice *advice);

// Where a setting is to blame, and where groups or lights are.
void advise_on_settings(Adviser *adviser);
void advise_on_suspects(Adviser *adviser);
