// Whole lines of a trace on their way to the disk: JSON text in which numbers are still binary, because printing
// them is most of the cost of recording.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

typedef struct Batch {
    char *bytes;
    size_t length, capacity;
    bool out_of_memory; // the content is then incomplete
    struct Batch *next;
} Batch;

typedef enum { NUMBERS_DOUBLE, NUMBERS_FLOAT, NUMBERS_UINT32, NUMBERS_UINT64 } NumberType;

bool vsmtrace_batch_grow(Batch *batch, size_t extra);

static inline bool batch_reserve(Batch *batch, size_t extra) {
    return extra < batch->capacity - batch->length || vsmtrace_batch_grow(batch, extra);
}

static inline void batch_put(Batch *batch, const void *bytes, size_t count) {
    if (batch_reserve(batch, count)) {
        memcpy(batch->bytes + batch->length, bytes, count);
        batch->length += count;
    }
}

static inline void batch_put_json(Batch *batch, const char *json) {
    batch_put(batch, json, strlen(json));
}

// In quotes, and escaped.
void vsmtrace_batch_put_string(Batch *batch, const char *text);
// They will be printed with commas between them.
void vsmtrace_batch_put_numbers(Batch *batch, NumberType type, const void *values, size_t count);
// Appends the batch to `text` with its numbers printed.
void vsmtrace_batch_print(const Batch *batch, Batch *text);
