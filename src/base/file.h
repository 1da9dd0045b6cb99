// Whole files and their paths.
#pragma once

#include "base/error.h"

#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <time.h>

// How the stand-in for a file starts, in a clone made without Git LFS.
#define GIT_LFS_MAGIC "version https://git-lfs"

typedef struct {
    uint8_t *data; // release with free()
    size_t size;
} Bytes;

// These follow links. When something is missing, errno says why.
bool path_exists(const char *path);
bool path_is_regular_file(const char *path);
// The absolute path without links, or NULL. The caller frees it.
char *path_resolve(const char *path);

// Reads a regular file of at most `size_limit` bytes. A zero byte follows the data, so that text is a C string.
bool file_read(const char *path, size_t size_limit, Bytes *bytes, Error *error);
// False unless the file is regular and has that many bytes.
bool file_read_start(const char *path, void *data, size_t size);
// Of a regular file's contents. 0 if it cannot be read.
uint64_t file_hash(const char *path);
// `time` is from clock_date(). A file that is gone has changed.
bool file_changed_since(const char *path, struct timespec time);
// Sets its time to now, if that is allowed.
void file_touch(const char *path);
// These bypass the stream's buffer and position, and fail unless all bytes are moved.
bool file_write_at(FILE *file, uint64_t offset, const void *data, size_t size);
bool file_read_at(FILE *file, uint64_t offset, void *data, size_t size);
// An empty file in $TMPDIR, or failing that in /tmp, which is gone once it is closed. On NULL, errno says why.
FILE *file_temporary(void);
// The bytes that are free on the file's disk. UINT64_MAX if that is unknown.
uint64_t file_room_beside(FILE *file);

// Makes the folder and those above it.
bool folder_create(const char *path, Error *error);
// Where `name` leads when the file at `referrer` mentions it. The caller frees the result.
char *path_beside(const char *referrer, const char *name);
// The same for a trace, which may have been recorded on Windows with backslashes between folders.
char *path_from_trace(const char *trace, const char *name);
