// The least cost within a limit on the error, or the least error within a budget on cost.
//
// A round takes two batches of replays. The first tries each move of each knob by itself. If their effects on cost
// multiply and those on error add, they predict every combination; the second batch tries the best of those near the
// limit. Only measured figures decide. The last batch shrinks the pool.
#pragma once

#include "run/tune/search.h"

bool search_tradeoffs(Search *search, Error *error);
