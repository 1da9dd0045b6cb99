// Seeded traces that mix every kind of event under small pools.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Writes one to the scratch folder with the model that it names, and returns its path. An `exact` trace leaves out
// everything for which the model accepts staleness.
const char *random_trace(uint32_t seed, bool exact);
