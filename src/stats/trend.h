// The shape of every counter over a run of any length, for sparklines.
#pragma once

#include "stats/counters.h"

enum { TREND_BUCKETS = 256, SPARKLINE_COLUMNS = 32 };

// Zeroed, it is empty. A bucket holds the peak of 2^level frames.
typedef struct {
    uint64_t frames;
    unsigned level;
    uint64_t peaks[TREND_BUCKETS][COUNTER_COUNT];
} Trend;

typedef struct {
    char text[SPARKLINE_COLUMNS * sizeof "█"];
} Sparkline;

void trend_add(Trend *trend, const FrameStats *frame);
// Each column shows its highest frame, from 0 to the counter's maximum. Only 0 is blank.
Sparkline trend_sparkline(const Trend *trend, CounterId id);
