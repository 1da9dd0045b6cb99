#include "scene/id_table.h"

#include "base/memory.h"

static void grow(IdTable *table) {
    IdTable old = *table;
    size_t capacity = old.entries ? 2 * (old.mask + 1) : 64;
    table->entries = NEW_ARRAY(IdEntry, capacity);
    table->mask = capacity - 1;
    for (size_t i = 0; old.entries && i <= old.mask; i++)
        if (old.entries[i].kind != KIND_NONE)
            *id_table_probe(table, old.entries[i].key) = old.entries[i];
    free(old.entries);
}

void id_table_insert(IdTable *table, IdKey key, Kind kind, uint32_t handle) {
    if (!table->entries || 2 * table->count > table->mask)
        grow(table);
    *id_table_probe(table, key) = (IdEntry){key, kind, handle};
    table->count++;
}

void id_table_remove(IdTable *table, IdKey key) {
    IdEntry *entries = table->entries;
    size_t mask = table->mask, hole = (size_t)(id_table_probe(table, key) - entries);
    // A later entry fills the hole unless that would put it before its home.
    for (size_t i = (hole + 1) & mask; entries[i].kind != KIND_NONE; i = (i + 1) & mask)
        if (((i - entries[i].key.low) & mask) >= ((i - hole) & mask)) {
            entries[hole] = entries[i];
            hole = i;
        }
    entries[hole] = (IdEntry){0};
    table->count--;
}

void id_table_free(IdTable *table) {
    free(table->entries);
    *table = (IdTable){0};
}
