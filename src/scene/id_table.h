// Finds what an id names. Open addressing without tombstones, so its size follows the living ids alone.
// With stb_ds's map in its place, `make bench-playback` takes over twice as long to move 10,000 instances.
#pragma once

#include "trace/event.h"

typedef enum { KIND_NONE, KIND_INSTANCE, KIND_LIGHT, KIND_SCENE, KIND_CAMERA, KIND_MESH } Kind;

typedef struct {
    IdKey key;
    Kind kind;
    uint32_t handle;
} IdEntry;

// A zeroed one is empty.
typedef struct {
    IdEntry *entries;
    size_t mask, count;
} IdTable;

// The key's entry, or the empty one that it would take.
static inline IdEntry *id_table_probe(const IdTable *table, IdKey key) {
    for (size_t i = key.low;; i++) {
        IdEntry *entry = &table->entries[i & table->mask];
        if (entry->kind == KIND_NONE || id_key_equal(entry->key, key))
            return entry;
    }
}

// KIND_NONE when it is absent.
static inline IdEntry id_table_find(const IdTable *table, IdKey key) {
    return table->entries ? *id_table_probe(table, key) : (IdEntry){0};
}

static inline void id_table_prefetch(const IdTable *table, IdKey key) {
    if (table->entries)
        __builtin_prefetch(&table->entries[key.low & table->mask]);
}

// The key must be absent.
void id_table_insert(IdTable *table, IdKey key, Kind kind, uint32_t handle);
// The key must be present.
void id_table_remove(IdTable *table, IdKey key);
void id_table_free(IdTable *table);
