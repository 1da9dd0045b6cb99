// What lies behind a VsmTrace, on the caller's thread.
#pragma once

#include "sink.h"
#include "vsmtrace.h"

// A block is handed over at this size, within a frame if need be: several lines may share a frame.
#define BLOCK_BYTES ((size_t)1 << 20)
#define INTEGER_LIMIT (INT64_C(1) << 53)

// What is open at the end of the block. Each includes those before it.
typedef enum { OPEN_NOTHING, OPEN_LINE, OPEN_EVENT, OPEN_OBJECT } Nesting;

struct VsmTrace {
    Sink *sink;
    FILE *own_file; // NULL for the caller's stream
    EventBlock block;
    Nesting open;
    bool object_is_empty;
    bool skipping_event; // it was refused, and so are its fields
    int64_t frame;
    double time;       // NAN unless the caller gave it
    bool frame_begun;  // `frame` is one that the trace has
    bool frame_listed; // a line has its number
    uint32_t flush_frames, unflushed_frames;
    char error[256];
};

// Keeps the first complaint for vsmtrace_error().
void vsmtrace_complain(VsmTrace *trace, const char *subject, const char *problem);
void vsmtrace_open_line(VsmTrace *trace);
// Ends the line, and hands the block to the other thread.
void vsmtrace_submit(VsmTrace *trace);

// Looks at the bits, because an engine may compile this file with fast maths.
HOT_PATH bool all_finite(const double *values, size_t count) {
    uint64_t overflow = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t bits;
        memcpy(&bits, &values[i], sizeof bits);
        overflow |= (bits & (UINT64_C(0x7ff) << 52)) + (UINT64_C(1) << 52);
    }
    return overflow >> 63 == 0;
}

HOT_PATH void put(VsmTrace *trace, const char *json) {
    block_put_json(&trace->block, json);
}

HOT_PATH void put_array(VsmTrace *trace, NumberType type, const void *values, size_t count) {
    put(trace, "[");
    block_put_numbers(&trace->block, type, values, count);
    put(trace, "]");
}

HOT_PATH void put_double(VsmTrace *trace, double value) {
    block_put_numbers(&trace->block, NUMBERS_DOUBLE, &value, 1);
}

HOT_PATH void close_to(VsmTrace *trace, Nesting level) {
    for (; trace->open > level; trace->open--) {
        if (trace->open == OPEN_LINE) {
            put(trace, "]}\n");
        } else {
            put(trace, "}");
        }
    }
}
