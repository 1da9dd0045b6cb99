// Seeded traces that mix every event, field, setting and shipped policy, under small pools.
#pragma once

#include <stdbool.h>
#include <stdint.h>

// Writes one to the scratch folder with the models that it names, and returns its path. An `exact` trace leaves out
// everything for which the model accepts staleness. Seeds 4 to 7, 12 to 15 and so on have a light or resolution policy
// that reads costs, and no others do.
const char *random_trace(uint32_t seed, bool exact);
// The same, but of any length. A longer one starts as a shorter one does.
const char *random_trace_of_length(uint32_t seed, bool exact, uint32_t frames);
