// The hash of what a stats file says, without the device's name. The same run then has the same hash whoever made it,
// though its compressed bytes follow the timing of flushes.
#pragma once

#include <stddef.h>
#include <stdint.h>

// Starts a hash with a file's first line.
uint64_t stats_hash_header(const char *line);
// `length` is without the line's end.
uint64_t stats_hash_line(uint64_t hash, const char *line, size_t length);
// 0 for a file that cannot be read.
uint64_t stats_hash_file(const char *path);
