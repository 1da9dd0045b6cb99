// The rankings of a sweep, as data for the page.
#pragma once

#include "report/page.h"
#include "stats/cost_model.h"

// Writes the member `sweep` from a sweep's folder. A negative warm-up keeps the sweep's own.
bool sweep_section_write(Page *page, const char *folder, int64_t warmup, const char *baseline, const CostModel *model,
                         Error *error);
