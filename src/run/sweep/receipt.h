// A receipt stands beside a finished stats file and says what it was made from: a key, for everything on the command
// line that bears on it, and the hash of every file that was read. The stats are reused only while all of these hold.
#pragma once

#include "base/error.h"

#include <stdint.h>
#include <time.h>

typedef struct {
    struct timespec opened_at;
    struct {
        char *key;
        uint64_t value;
    } * file_hashes; // stb_ds; an input is read once
} Receipts;

Receipts receipts_open(void);
void receipts_close(Receipts *receipts);

// These give 0 for a file that cannot be read.
uint64_t hash_file(const char *path);
// Of what a stats file says, without the device's name. The same run then has the same hash whoever made it, though
// its compressed bytes follow the timing of flushes.
uint64_t hash_stats(const char *path);
// As hash_file(), but it remembers.
uint64_t receipts_hash_of(Receipts *receipts, const char *path);

bool receipt_holds(Receipts *receipts, const char *stats_path, uint64_t key);
// Writes none if an input has changed since receipts_open(): the replay may have read either version.
bool receipt_write(Receipts *receipts, const char *stats_path, uint64_t key, const char *const *inputs, size_t count,
                   Error *error);
// The caller frees it.
char *receipt_path(const char *stats_path);
