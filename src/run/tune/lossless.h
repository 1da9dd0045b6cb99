// The least score_work() without overflow, loss of resolution or added staleness. It changes one setting at a time at
// the largest pool, then shrinks the pool.
#pragma once

#include "run/tune/search.h"

bool search_lossless(Search *search, Error *error);
