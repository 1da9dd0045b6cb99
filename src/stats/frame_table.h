// Some counters of a run or a capture, held in memory to be looked up by frame.
#pragma once

#include "stats/counters.h"

// In place of a counter, for a frame in which a capture has no value.
#define NO_VALUE UINT64_MAX

// Start with {.set = ...}.
typedef struct {
    CounterSet set;
    int64_t *frames;                  // stb_ds, as is each column; they rise
    uint64_t *columns[COUNTER_COUNT]; // parallel to `frames`
} FrameTable;

void frame_table_add(FrameTable *table, const FrameStats *frame);
void frame_table_free(FrameTable *table);

// As stored, or NO_VALUE.
uint64_t frame_table_stored(const FrameTable *table, CounterId id, int64_t frame);
// Without the counter's scale, or NaN.
double frame_table_value(const FrameTable *table, CounterId id, int64_t frame);
