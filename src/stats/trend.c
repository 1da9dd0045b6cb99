#include "stats/trend.h"

#include "base/maths.h"

#include <math.h>
#include <string.h>

static void halve(Trend *trend) {
    for (size_t bucket = 0; bucket < TREND_BUCKETS / 2; bucket++)
        for (CounterId id = 0; id < COUNTER_COUNT; id++)
            trend->peaks[bucket][id] = MAX(trend->peaks[2 * bucket][id], trend->peaks[2 * bucket + 1][id]);
    memset(trend->peaks[TREND_BUCKETS / 2], 0, sizeof trend->peaks / 2);
    trend->level++;
}

void trend_add(Trend *trend, const FrameStats *frame) {
    if (trend->frames >> trend->level == TREND_BUCKETS)
        halve(trend);
    uint64_t *peaks = trend->peaks[trend->frames++ >> trend->level];
    for (CounterId id = 0; id < COUNTER_COUNT; id++)
        peaks[id] = MAX(peaks[id], frame->counters[id]);
}

Sparkline trend_sparkline(const Trend *trend, CounterId id) {
    static const char *const bars[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t buckets = trend->frames ? ((trend->frames - 1) >> trend->level) + 1 : 0;
    size_t columns = MIN(buckets, SPARKLINE_COLUMNS);
    uint64_t peaks[SPARKLINE_COLUMNS] = {0};
    uint64_t highest = 0;
    for (size_t bucket = 0; bucket < buckets; bucket++) {
        size_t column = bucket * columns / buckets;
        peaks[column] = MAX(peaks[column], trend->peaks[bucket][id]);
        highest = MAX(highest, peaks[column]);
    }
    while (columns > 0 && peaks[columns - 1] == 0)
        columns--;
    Sparkline line = {{0}};
    char *out = line.text;
    for (size_t column = 0; column < columns; column++)
        out = stpcpy(out, bars[(size_t)ceil((double)peaks[column] / (double)highest * 8)]);
    return line;
}
