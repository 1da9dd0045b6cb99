// Turns a frame's counters into the milliseconds of some GPU: time.shadow_ms, which no stats file stores.
#pragma once

#include "base/error.h"
#include "base/json_writer.h"
#include "stats/counters.h"

// Zeroed, it is no model, and the functions that use one do nothing.
typedef struct {
    bool given;
    double constant;               // ms
    double weights[COUNTER_COUNT]; // ms for one unit of the counter
} CostModel;

// A NULL path gives no model.
bool cost_model_read(CostModel *model, const char *path, Error *error);
// Into an open object.
void cost_model_write_members(const CostModel *model, JsonWriter *json);

// Adds the time to the set. Fails if the set lacks a counter that has a weight.
bool cost_model_extend(const CostModel *model, CounterSet *set, Error *error);
// The frame with its time.
FrameStats cost_model_timed(const CostModel *model, const FrameStats *frame);
