// A file in memory, for what takes only a path. It needs no writable folder, and ends with the process.
#pragma once

#include "base/error.h"

#include <stddef.h>

// Zeroed, it is closed.
typedef struct {
    int descriptor; // at the file's start
    char path[32];
} MemoryFile;

bool memory_file_create(MemoryFile *file, const void *data, size_t size, Error *error);
void memory_file_close(MemoryFile *file);
