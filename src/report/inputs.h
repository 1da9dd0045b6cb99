// Tells the files and folders of a report apart by what they hold.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Zeroed, it is empty. A `trace` that is set beforehand counts as one of the inputs.
typedef struct {
    const char *trace, *sweep, *capture; // borrowed; any may be NULL
    char **stats;                        // stb_ds: paths
} ReportInputs;

// A folder that is not a sweep's stands for the stats files below it. Free the inputs whether or not this fails.
bool report_inputs_sort(ReportInputs *inputs, const char *const *paths, size_t count, Error *error);
void report_inputs_free(ReportInputs *inputs);
