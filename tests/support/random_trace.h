// Seeded traces that mix every kind of event under small pools.
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint32_t seed, frames;
    bool exact; // leave out everything for which the model accepts staleness
} RandomTrace;

// Writes it to the scratch folder with the model that it names, and returns its path.
const char *random_trace(RandomTrace options);
