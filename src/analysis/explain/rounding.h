// Rounds parts that were summed in picoseconds to nanoseconds, so that they add up to work.cost.
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t picoseconds;
    uint64_t cost; // once it is rounded
} Amount;

typedef struct {
    Amount *amount;
    const char *id; // breaks ties; without one, the earlier part wins
} Part;

// By largest remainders, so a larger part never ends up smaller. It frees `parts`, an stb_ds array.
void round_parts(Part *parts, uint64_t total);
// `part` * `total` / `whole`, rounded down, or 0 if the whole is.
uint64_t scaled(uint64_t part, uint64_t total, uint64_t whole);
