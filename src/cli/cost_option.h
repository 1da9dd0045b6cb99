// --cost-model, for the commands that show or judge counters.
#pragma once

#include "cli/command.h"
#include "stats/cost_model.h"

extern const Option cost_option[];

bool cost_option_parse(const Arguments *arguments, CostModel *model, Error *error);
