// The CSV files of --requests and --pages: a row for each requested page of each frame, in address order.
#pragma once

#include "stats/result.h"

#include <stdio.h>

// Start with `with_costs` set or not.
typedef struct {
    bool with_costs; // for libCacheSim: each page's size and the cost of a miss. Frames must have their evidence.
    struct SlotCost *slots; // stb_ds
} RequestsWriter;

void requests_write_heading(const RequestsWriter *writer, FILE *stream);
void requests_write(RequestsWriter *writer, FILE *stream, const FrameResult *frame);
void requests_writer_free(RequestsWriter *writer);

void pages_write_heading(FILE *stream);
void pages_write(FILE *stream, const FrameResult *frame);
