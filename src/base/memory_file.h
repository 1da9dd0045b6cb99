// A file in memory, for what takes only a path. It needs no writable folder, and ends with the process.
#pragma once

#include "base/error.h"

#include <stdio.h>

// Zeroed, it is closed.
typedef struct {
    int descriptor; // at the file's start
    char path[32];
} MemoryFile;

bool memory_file_create(MemoryFile *file, const void *data, size_t size, Error *error);
void memory_file_close(MemoryFile *file);

// An empty file to write to. Flush the stream and leave it open: the file and its path then last as long as the
// process.
FILE *memory_file_stream(const char **path, Error *error);
