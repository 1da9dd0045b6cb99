#include "base/ranges.h"

#include "base/memory.h"

Range ranges_take(Ranges *ranges, uint64_t count) {
    for (size_t i = 0; i < arrlenu(ranges->gaps); i++) {
        Range gap = ranges->gaps[i];
        if (gap.count < count)
            continue;
        ranges->gaps[i] = (Range){gap.first + count, gap.count - count};
        if (gap.count == count)
            arrdel(ranges->gaps, i);
        return (Range){gap.first, count};
    }
    ranges->end += count;
    return (Range){ranges->end - count, count};
}

void ranges_give_back(Ranges *ranges, Range range) {
    if (!range.count)
        return;
    size_t at = 0;
    while (at < arrlenu(ranges->gaps) && ranges->gaps[at].first + ranges->gaps[at].count < range.first)
        at++;
    while (at < arrlenu(ranges->gaps) && ranges->gaps[at].first <= range.first + range.count) {
        Range gap = ranges->gaps[at];
        range = (Range){gap.first < range.first ? gap.first : range.first, range.count + gap.count};
        arrdel(ranges->gaps, at);
    }
    if (range.first + range.count == ranges->end) {
        ranges->end = range.first;
        return;
    }
    arrput(ranges->gaps, range);
    memmove(ranges->gaps + at + 1, ranges->gaps + at, (arrlenu(ranges->gaps) - 1 - at) * sizeof range);
    ranges->gaps[at] = range;
}

void ranges_free(Ranges *ranges) {
    arrfree(ranges->gaps);
    ranges->end = 0;
}
