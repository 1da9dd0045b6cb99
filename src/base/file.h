// Whole files and their paths.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>

// How the stand-in for a file starts, in a clone made without Git LFS.
#define GIT_LFS_MAGIC "version https://git-lfs"

typedef struct {
    uint8_t *data; // release with free()
    size_t size;
} Bytes;

// A descriptor open for reading, or -1. Refuses pipes, devices and folders without waiting on them.
int file_open_regular(const char *path, Error *error);
// Reads a regular file of at most `size_limit` bytes. A zero byte follows the data, so that text is a C string.
bool file_read(const char *path, size_t size_limit, Bytes *bytes, Error *error);
// Makes the folder and those above it.
bool folder_create(const char *path, Error *error);
// Where `name` leads when the file at `referrer` mentions it. The caller frees the result.
char *path_beside(const char *referrer, const char *name);
// The same for a trace, which may have been recorded on Windows with backslashes between folders.
char *path_from_trace(const char *trace, const char *name);
