// A manifest stands beside a finished stats file and says what it was made from: a key, for everything on the command
// line that bears on it, and the hash of every file that was read. The stats are reused only while all of these hold.
#pragma once

#include "base/error.h"

#include <pthread.h>
#include <stdint.h>
#include <time.h>

// Several threads may use it at once.
typedef struct {
    struct timespec opened_at;
    pthread_mutex_t lock; // guards the hashes
    struct {
        char *key;
        uint64_t value;
    } * file_hashes; // stb_ds; an input is read once
} Manifests;

Manifests manifests_open(void);
void manifests_close(Manifests *manifests);

// As file_hash(), but it remembers.
uint64_t manifests_hash_of(Manifests *manifests, const char *path);

bool manifest_holds(Manifests *manifests, const char *stats_path, uint64_t key);
// Writes none if an input has changed since manifests_open(): the replay may have read either version.
bool manifest_write(Manifests *manifests, const char *stats_path, uint64_t stats_hash, uint64_t key,
                    const char *const *inputs, size_t count, Error *error);
// NAME.receipt.json for the stats of NAME. The caller frees it.
char *manifest_path(const char *stats_path);
