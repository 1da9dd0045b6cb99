// An explanation and its findings as JSON, for `explain --json` and for reports.
#pragma once

#include "analysis/explain/advice.h"

// Writes members into an open object. Each ranking is cut after `top` rows.
void explanation_write_members(const Explanation *explanation, const Advice *advice, size_t top, JsonWriter *json);

// What a trial changed, in one sentence. The caller frees it.
char *trial_effect(const Totals *before, const Totals *after);
