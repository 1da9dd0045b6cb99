// The text of a random trace, written from patterns.
#pragma once

#include "base/error.h"
#include "trace/space.h"

#include <stdint.h>
#include <stdio.h>

typedef struct {
    FILE *stream;
    uint64_t state;
    bool exact; // leaves out everything for which the model accepts staleness
    Space space;
    double middle; // x of the scene's middle, in metres
} RandomText;

uint32_t below(RandomText *text, size_t limit);
bool one_in(RandomText *text, uint32_t odds);

// After printf's work, these are replaced:
//   <a|b!c>   by one of its choices, which may hold patterns. An exact trace takes none after the '!'.
//   (low high)  by a number between the two.
//   x;y;z]    by the three in the order of the trace's space; y is up.
//   #         by what turns the metres before it into the space's unit.
//   @         with the number that follows, by that number counted from the scene's middle.
void put(RandomText *text, const char *format, ...) PRINTF_LIKE(2);
