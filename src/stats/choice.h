// What follows from `--counters`: which counters are written, and which must be counted for that.
#pragma once

#include "stats/cost_model.h"

// Narrows a run to the named counters, to which the parts and the model add what they need.
bool stats_parts_choose(StatsParts *parts, CounterSet named, const CostModel *model, Error *error);
// What the pipeline must count for a stats writer with these parts.
CounterSet counters_to_count(StatsParts parts);
// What a run with these parts is able to count.
CounterSet counters_on_offer(StatsParts parts);
