// The likely causes of a difference between two stats files, from their headers and summaries.
#pragma once

#include "analysis/diff.h"

// `frames` counts all of each file's frames, compared or not.
void diff_note_hashes(FileDiff *file, const uint64_t frames[SIDE_COUNT]);
void diff_note_headers(FileDiff *file, const cJSON *a, const cJSON *b);

// A variable that a header does not list was at its default. The caller frees the result.
char *header_variable(const cJSON *header, const char *name);
