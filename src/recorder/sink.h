// The recorder's other thread. Each block becomes one complete zstd frame and one write, so that between writes the
// file is a valid trace.
#pragma once

#include "block.h"

#include <stdio.h>

typedef struct Sink Sink;

// NULL with errno set on failure.
Sink *vsmtrace_sink_open(FILE *stream, bool compressed, size_t queue_bytes);
// Takes the block's content, and leaves it empty. Waits only while the queue is full.
void vsmtrace_sink_submit(Sink *sink, EventBlock *block);
// Waits until every block is written.
void vsmtrace_sink_drain(Sink *sink);
// These two give the errno of the first failure, or 0.
int vsmtrace_sink_error(Sink *sink);
int vsmtrace_sink_close(Sink *sink);
