// The part of `diff` that says who changed.
#pragma once

#include "analysis/diff.h"

// A line for each of the largest changes.
void blame_print(const BlameChange *changes, bool markdown, FILE *stream);
// The member `blame` of an open object, for all of the files together.
void blame_write_json(const FileDiff *files, size_t count, JsonWriter *json);
