// Hands out ranges of a space that grows at its end, first fit. Zeroed, it is empty.
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t first, count;
} Range;

typedef struct {
    Range *gaps; // stb_ds array, in order, none touching
    uint64_t end;
} Ranges;

Range ranges_take(Ranges *ranges, uint64_t count);
void ranges_give_back(Ranges *ranges, Range range);
void ranges_free(Ranges *ranges);
