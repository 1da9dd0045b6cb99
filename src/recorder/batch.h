// Whole lines of a trace on their way to the disk: JSON text in which numbers are still binary, because printing
// them is most of the cost of recording.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

// Inlined, the copies of constant text and sizes become plain stores.
#ifdef __GNUC__
#define HOT_PATH static inline __attribute__((always_inline))
#else
#define HOT_PATH static inline
#endif

typedef struct Batch {
    char *bytes;
    size_t length, capacity;
    bool out_of_memory; // the content is then incomplete
    struct Batch *next;
} Batch;

typedef enum { NUMBERS_DOUBLE, NUMBERS_FLOAT, NUMBERS_UINT32, NUMBERS_UINT64 } NumberType;

// JSON text never holds this byte. A NumberRun and its values follow it.
#define RUN_MARKER '\0'

typedef struct {
    uint64_t count;
    uint64_t type;
} NumberRun;

HOT_PATH size_t size_of_number(NumberType type) {
    return type == NUMBERS_FLOAT || type == NUMBERS_UINT32 ? 4 : 8;
}

bool vsmtrace_batch_grow(Batch *batch, size_t extra);

HOT_PATH bool batch_reserve(Batch *batch, size_t extra) {
    return extra < batch->capacity - batch->length || vsmtrace_batch_grow(batch, extra);
}

HOT_PATH void batch_put(Batch *batch, const void *bytes, size_t count) {
    if (batch_reserve(batch, count)) {
        memcpy(batch->bytes + batch->length, bytes, count);
        batch->length += count;
    }
}

HOT_PATH void batch_put_json(Batch *batch, const char *json) {
    batch_put(batch, json, strlen(json));
}

// They will be printed with commas between them.
HOT_PATH void batch_put_numbers(Batch *batch, NumberType type, const void *values, size_t count) {
    if (count > 0) {
        batch_put(batch, &(char){RUN_MARKER}, 1);
        batch_put(batch, &(NumberRun){count, type}, sizeof(NumberRun));
        batch_put(batch, values, count * size_of_number(type));
    }
}

// In quotes, and escaped.
void vsmtrace_batch_put_string(Batch *batch, const char *text);
// Appends the batch to `text` with its numbers printed.
void vsmtrace_batch_print(const Batch *batch, Batch *text);
