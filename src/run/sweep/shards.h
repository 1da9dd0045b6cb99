// Splitting a sweep over processes, and putting the results together again.
#pragma once

#include "run/sweep/results.h"

typedef struct {
    size_t index, count; // the index runs from 1
} Shard;

// Reads I/N. 0 stands for N, so that jobs may be numbered from 0 or from 1.
bool shard_parse(const char *text, Shard *shard, Error *error);
// A shard's runs are neighbours, so that they share replays.
static inline size_t shard_start(Shard shard, size_t run_count) {
    return (shard.index - 1) * run_count / shard.count;
}

static inline size_t shard_end(Shard shard, size_t run_count) {
    return shard.index * run_count / shard.count;
}

// Saves the shard's own list, and as the folder's index all that this sweep's shards have finished there.
// A sweep that was cut short replaces no finished list or index whose stats are all still there.
bool shard_save(const SweepResults *results, Shard shard, const char *folder, bool cut_short, Error *error);

// Copies the results of one sweep from several folders into `output`, which may be one of them, and saves its index.
// Free the results whether or not this fails.
bool shards_join(const char *const *folders, size_t count, const char *output, SweepResults *results, Error *error);
// Fails as a check if a run is missing.
bool shards_check_whole(const SweepResults *results, Error *error);
