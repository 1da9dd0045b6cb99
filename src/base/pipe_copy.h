// A pipe can be read only once, and some commands replay their trace several times.
#pragma once

#include "base/error.h"

// If `path` is a pipe or "-", and *copy is still NULL, sets *copy to the path of a file with all that the pipe held.
// The file and its path last as long as the process.
bool pipe_copy_make(const char *path, const char **copy, Error *error);
