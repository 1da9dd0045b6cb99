// Seeded traces that mix every kind of event under small pools.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Writes one to the scratch folder with the model that it names, and returns its path. An `exact` trace leaves out
// everything for which the model accepts staleness.
const char *random_trace(uint32_t seed, bool exact);
// The same, but of any length. A longer one starts as a shorter one does.
const char *random_trace_of_length(uint32_t seed, bool exact, uint32_t frames);
