// A run cut into stretches at each change of mark.
#pragma once

#include "stats/summary.h"

enum { MAX_STRETCHES = 1000 };

typedef struct {
    char *mark; // NULL before the first
    int64_t first_frame, last_frame;
    uint64_t frames;
    double total[COUNTER_COUNT], max[COUNTER_COUNT];
} Stretch;

// Zeroed, it is empty.
typedef struct {
    Stretch *items; // stb_ds
    bool cut_short; // there were more than MAX_STRETCHES
} Stretches;

void stretches_add(Stretches *stretches, const FrameStats *frame);
bool stretches_have_marks(const Stretches *stretches);
void stretches_write_json(const Stretches *stretches, const CounterSet *set, JsonWriter *json, const char *key);
void stretches_free(Stretches *stretches);
