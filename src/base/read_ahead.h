// Threads that work ahead of one consumer. They take turns at reading a block, and then process their blocks at the
// same time. Blocks sit in a ring in the order that they were read, so no result depends on which thread is first.
#pragma once

#include "base/error.h"

#include <stddef.h>

enum {
    READ_AHEAD_WORKERS = 6, // more would only wait for their turn to read
    READ_AHEAD_BLOCKS = 2 * READ_AHEAD_WORKERS,
};

// A block is known by its place in the ring, below READ_AHEAD_BLOCKS. Both functions return false if none follows it.
typedef struct {
    void *context;
    bool (*read)(void *context, size_t block, size_t *bytes);
    bool (*process)(void *context, size_t block, size_t worker);
    size_t most_bytes; // no further block is begun while the unreleased ones hold more
} ReadAheadJob;

typedef struct ReadAhead ReadAhead;

ReadAhead *read_ahead_start(ReadAheadJob job, Error *error);
// Waits for the oldest block that is not released. Do not ask for one after the last.
size_t read_ahead_next(ReadAhead *ahead);
// Frees that block's place.
void read_ahead_release(ReadAhead *ahead);
// Waits for the calls that are under way, so first make a `read` that may block return.
void read_ahead_stop(ReadAhead *ahead);
