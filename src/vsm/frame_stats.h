// What counters are made of, and their values in a frame that has run.
#pragma once

#include "vsm/frame.h"

// Adds those from which the host computes any in the set.
CounterSet counters_with_inputs(CounterSet set);
// False if requests and allocation alone decide all that is in the set.
bool counters_need_drawing(const CounterSet *set);

// work.cost without projection, which is the same whatever a run asks for.
uint64_t cost_of_drawing(const uint64_t *counters);
FrameStats frame_stats(const Frame *frame, size_t configuration);
