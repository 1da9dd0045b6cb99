#include "assets/material_counts.h"

#include "base/memory.h"

#include <inttypes.h>

char *material_counts_text(const MaterialCounts *counts) {
    return format_text("%" PRIu64 " solid, %" PRIu64 " masked, %" PRIu64 " blended (as masks at %g), %" PRIu64
                       " translucent (no shadow)",
                       counts->of[READ_SOLID], counts->of[READ_MASKED], counts->of[READ_BLENDED], BLEND_CUTOFF,
                       counts->of[READ_TRANSLUCENT]);
}

void material_counts_write(const MaterialCounts *counts, JsonWriter *json) {
    static const char *const names[READING_COUNT] = {"solid", "masked", "blended", "translucent"};
    json_begin_object(json, "materials");
    for (int reading = 0; reading < READING_COUNT; reading++)
        json_write_integer(json, names[reading], (int64_t)counts->of[reading]);
    json_end_object(json);
}
