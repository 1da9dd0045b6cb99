// Built cluster sets on disk, named by a hash of what they were built from. The cache only ever saves time: an entry
// that cannot be read or trusted is a miss, and one that cannot be written is forgotten.
#pragma once

#include "assets/clusters.h"
#include "base/file.h"

#include <xxhash.h>

// NULL on a miss.
ClusterSet *cache_read(XXH128_hash_t key, const Mesh *mesh);
// The same from an entry's bytes.
ClusterSet *cache_parse_entry(Bytes entry, XXH128_hash_t key);
void cache_write(XXH128_hash_t key, const ClusterSet *set);
// Of the set's counts and arrays.
uint64_t hash_cluster_set(const ClusterSet *set, uint64_t seed);
