#include "block.h"

#include "decimal.h"

#include <stdlib.h>

bool vsmtrace_block_grow(EventBlock *block, size_t extra) {
    size_t capacity = 2 * block->length + extra + 4096;
    char *bytes = extra < SIZE_MAX / 4 ? realloc(block->bytes, capacity) : NULL;
    if (!bytes) {
        block->out_of_memory = true;
        return false;
    }
    block->bytes = bytes;
    block->capacity = capacity;
    return true;
}

void vsmtrace_block_put_string(EventBlock *block, const char *text) {
    static const char hex[] = "0123456789abcdef";
    if (!block_reserve(block, 6 * strlen(text) + 2)) {
        return;
    }
    char *end = block->bytes + block->length;
    *end++ = '"';
    for (; *text; text++) {
        if ((unsigned char)*text < ' ') {
            const char escape[] = {'\\', 'u', '0', '0', hex[*text >> 4], hex[*text & 15]};
            memcpy(end, escape, sizeof escape);
            end += sizeof escape;
            continue;
        }
        if (*text == '"' || *text == '\\') {
            *end++ = '\\';
        }
        *end++ = *text;
    }
    *end++ = '"';
    block->length = (size_t)(end - block->bytes);
}

// `bytes` may be unaligned.
static char *print_number(char *text, NumberType type, const char *bytes) {
    union {
        double f64;
        float f32;
        uint32_t u32;
        uint64_t u64;
    } value;
    if (size_of_number(type) == 4) {
        memcpy(&value, bytes, 4);
        return type == NUMBERS_FLOAT ? vsmtrace_print_float(text, value.f32) : vsmtrace_print_integer(text, value.u32);
    }
    memcpy(&value, bytes, 8);
    return type == NUMBERS_DOUBLE ? vsmtrace_print_double(text, value.f64) : vsmtrace_print_integer(text, value.u64);
}

// Returns the end of the run.
static const char *print_run(const char *bytes, EventBlock *text) {
    NumberRun run;
    memcpy(&run, bytes, sizeof run);
    bytes += sizeof run;
    size_t size = size_of_number((NumberType)run.type);
    for (size_t i = 0; i < run.count && block_reserve(text, DECIMAL_MAX_BYTES + 1); i++) {
        char *end = text->bytes + text->length;
        if (i > 0) {
            *end++ = ',';
        }
        text->length = (size_t)(print_number(end, (NumberType)run.type, bytes + i * size) - text->bytes);
    }
    return bytes + run.count * size;
}

void vsmtrace_block_print(const EventBlock *block, EventBlock *text) {
    const char *end = block->bytes + block->length;
    for (const char *next = block->bytes; next < end;) {
        const char *marker = memchr(next, RUN_MARKER, (size_t)(end - next));
        block_put(text, next, (size_t)((marker ? marker : end) - next));
        next = marker ? print_run(marker + 1, text) : end;
    }
}
