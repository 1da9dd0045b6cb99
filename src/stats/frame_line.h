// The text of a frame record. Runs reach millions of frames, so it is put together from prepared pieces.
#pragma once

#include "stats/counters.h"

#include <stddef.h>

typedef struct {
    char before[80]; // the text between the previous value and this one
    size_t length;
    CounterId id;
} FrameField;

typedef struct {
    FrameField fields[COUNTER_COUNT];
    size_t field_count;
    bool depth_hash;
    char *mark, *mark_json; // the current one
    char *line;
} FrameLayout;

// The set must not be empty. Start from a zeroed layout.
void frame_layout_set_counters(FrameLayout *layout, const CounterSet *set);
void frame_layout_free(FrameLayout *layout);

// With its line end. Valid until the next call.
const char *frame_line_format(FrameLayout *layout, const FrameStats *frame, size_t *length);

// Writes at most MAX_VALUE_TEXT bytes without a terminator, and returns their end.
enum { MAX_VALUE_TEXT = 32 };
char *counter_format(char *out, CounterId id, uint64_t stored);
