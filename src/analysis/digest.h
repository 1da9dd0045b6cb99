// All that `show` tells of one stats file, gathered in one reading.
#pragma once

#include "stats/budget.h"
#include "stats/reader.h"
#include "stats/selection.h"
#include "stats/stretches.h"
#include "stats/trend.h"

// Zero it, and add any budgets.
typedef struct {
    Summary summary;
    Budgets budgets;
    Trend trend;
    Stretches stretches;
} Digest;

// Sees each measured frame as it is read. `on_frame` may be NULL.
typedef struct {
    void *context;
    void (*on_frame)(void *context, const CounterSet *counters, const FrameStats *frame);
} DigestWatcher;

// Reads to the file's end. Fails at once for a budget on a counter that the file lacks.
bool digest_read(Digest *digest, StatsReader *reader, const Selection *selection, DigestWatcher watcher, Error *error);
void digest_write_members(const Digest *digest, JsonWriter *json);
// Leaves it zeroed.
void digest_free(Digest *digest);
