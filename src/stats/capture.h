// Reads a capture of Unreal's CSV profiler, in which a row is a frame. Rows grow as stats appear, so the whole heading
// comes last, before a row of metadata. A capture that was cut off has neither.
#pragma once

#include "base/csv.h"

bool capture_recognize(CsvSource source);
// False for a pipe, which looking would use up.
bool capture_is_file(const char *path);
// The table has the whole heading. Step through it with capture_next(), and close it with csv_close().
Csv *capture_open(CsvSource source, Error *error);
CsvStatus capture_next(Csv *capture, Error *error);

// NaN where the row has no value, as before the stat first appears.
bool capture_number(const Csv *capture, size_t column, double *number, Error *error);

#define CAPTURE_EVENTS "events"
#define CAPTURE_FRAME_TIME "frametime"
#define CAPTURE_SHADOW_TIME "GPU/ShadowDepths"
