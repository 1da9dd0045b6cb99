// Sums the blames that verification left on a frame's pixels.
#pragma once

#include "features/project/projection.h"
#include "features/verify/suspects.h"
#include "stats/findings.h"

// Appends to an empty stb_ds array, most pixels first. `blames` has the pixels of each of the projection's views.
void blames_tally(Staleness **stale, const Projection *projection, const uint32_t *const *blames,
                  const Suspects *suspects);
