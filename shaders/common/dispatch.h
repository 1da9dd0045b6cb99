// How one dispatch serves all the configurations of a replay.
#ifndef COMMON_DISPATCH_H
#define COMMON_DISPATCH_H

#include "common/shared.h"

#define MAX_CONFIGURATIONS 64u
#define CONFIGURATION_ROW_SHIFT 8u

// Push constants.
SHARED_STRUCT(PassArguments) {
    // A dispatch has one z for each configuration, which this lists. One that a queue sizes has rows along y
    // instead, and this gives each row's configuration, under the row's number in that configuration's queue.
    WordArray configurations;
    uint round; // of drawing: ROUND_MAIN and so on
    uint first; // group of this dispatch, when one cannot hold them all
    uint index; // whatever else the pass names
    uint step;  // see common/halt.h
    // A counter is at counter_base + its id in Control.counters, and its further copies are counter_stride apart.
    uint counter_base;
    uint counter_stride;
    uint queue; // that sizes the dispatch, if one does
};

#endif
