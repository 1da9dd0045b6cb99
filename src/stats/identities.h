// The sums that a run's counters satisfy in every frame.
#pragma once

#include "stats/counters.h"

#include <stddef.h>

#define IDENTITY_COUNT 8

// Stores the text of each identity that `frame` breaks, and returns how many there are. Before the first frame
// `previous` is all zeros.
size_t identities_broken(const FrameStats *frame, const FrameStats *previous, const char *broken[IDENTITY_COUNT]);
