// How many of a glTF's materials were read each way.
#pragma once

#include "base/json_writer.h"

#define BLEND_CUTOFF 0.5

// Of those that apply to a material, the last counts.
typedef enum { READ_SOLID, READ_MASKED, READ_BLENDED, READ_TRANSLUCENT, READING_COUNT } MaterialReading;

typedef struct {
    uint64_t of[READING_COUNT];
} MaterialCounts;

// The caller frees it.
char *material_counts_text(const MaterialCounts *counts);
// As the member "materials".
void material_counts_write(const MaterialCounts *counts, JsonWriter *json);
