// Frames as rows of a CSV table.
#pragma once

#include "stats/counters.h"

#include <stdio.h>

// Writes from the `frame` column to the end of the line, so that the caller may put columns of its own first.
void csv_write_heading(FILE *stream, const CounterSet *columns);
// Columns that the frame's run lacks stay empty.
void csv_write_frame(FILE *stream, const CounterSet *columns, const CounterSet *recorded, const FrameStats *frame);
