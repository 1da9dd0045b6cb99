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

typedef struct EventBlock {
    char *bytes;
    size_t length, capacity;
    bool out_of_memory; // the content is then incomplete
    struct EventBlock *next;
} EventBlock;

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

bool vsmtrace_block_grow(EventBlock *block, size_t extra);

HOT_PATH bool block_reserve(EventBlock *block, size_t extra) {
    return extra < block->capacity - block->length || vsmtrace_block_grow(block, extra);
}

HOT_PATH void block_put(EventBlock *block, const void *bytes, size_t count) {
    if (block_reserve(block, count)) {
        memcpy(block->bytes + block->length, bytes, count);
        block->length += count;
    }
}

HOT_PATH void block_put_json(EventBlock *block, const char *json) {
    block_put(block, json, strlen(json));
}

// They will be printed with commas between them.
HOT_PATH void block_put_numbers(EventBlock *block, NumberType type, const void *values, size_t count) {
    if (count > 0) {
        block_put(block, &(char){RUN_MARKER}, 1);
        block_put(block, &(NumberRun){count, type}, sizeof(NumberRun));
        block_put(block, values, count * size_of_number(type));
    }
}

// In quotes, and escaped.
void vsmtrace_block_put_string(EventBlock *block, const char *text);
// Appends the block to `text` with its numbers printed.
void vsmtrace_block_print(const EventBlock *block, EventBlock *text);
