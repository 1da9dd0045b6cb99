// The CSV files of --requests and --pages: a row for each requested page of each frame, in address order.
#pragma once

#include "stats/result.h"

#include <stdio.h>

void requests_write_heading(FILE *stream);
void requests_write(FILE *stream, const FrameResult *frame);

void pages_write_heading(FILE *stream);
void pages_write(FILE *stream, const FrameResult *frame);
