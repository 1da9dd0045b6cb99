#include "assets/lod/cache.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/system.h"

#include <inttypes.h>
#include <stdatomic.h>

#define ENTRY_SUFFIX ".clusters"
#define MAX_CACHE_BYTES ((uint64_t)2 << 30)
#define BYTES_BETWEEN_TRIMS ((uint64_t)64 << 20)

// An entry is a checksum, and then these parts of the ClusterSet.
enum { PART_HEAD, PART_CLUSTERS, PART_NODES, PART_VERTICES, PART_POSITIONS, PART_TRIANGLES, PART_COUNT };

#define HEAD_SIZE (offsetof(ClusterSet, lod_radius) + sizeof(float) - offsetof(ClusterSet, cluster_count))

typedef struct {
    const void *data[PART_COUNT];
    size_t sizes[PART_COUNT];
    size_t entry_size;
} Parts;

static Parts parts_of(const ClusterSet *set) {
    Parts parts = {
        {(const uint8_t *)set + offsetof(ClusterSet, cluster_count), set->clusters, set->nodes, set->vertices,
         set->positions, set->triangles},
        {HEAD_SIZE, set->cluster_count * sizeof(Cluster), set->node_count * sizeof(ClusterNode),
         set->vertex_count * sizeof(uint32_t), set->vertex_count * sizeof(vec3),
         set->triangle_count * sizeof(uint32_t)},
        sizeof(uint64_t),
    };
    for (int i = 0; i < PART_COUNT; i++)
        parts.entry_size += parts.sizes[i];
    return parts;
}

uint64_t hash_cluster_set(const ClusterSet *set, uint64_t seed) {
    Parts parts = parts_of(set);
    for (int i = 0; i < PART_COUNT; i++)
        seed = XXH3_64bits_withSeed(parts.data[i], parts.sizes[i], seed);
    return seed;
}

// NULL without a home. The XDG specification has a relative path ignored.
static char *cache_folder(void) {
    const char *base = environment_variable("XDG_CACHE_HOME");
    const char *home = environment_variable("HOME");
    if (base && base[0] == '/')
        return format_text("%s/vsmsim", base);
    return home && home[0] == '/' ? format_text("%s/.cache/vsmsim", home) : NULL;
}

static char *entry_path(const char *folder, XXH128_hash_t key) {
    return format_text("%s/%016" PRIx64 "%016" PRIx64 ENTRY_SUFFIX, folder, key.high64, key.low64);
}

static void *take(const uint8_t **cursor, size_t size) {
    void *copy = memcpy(reallocate(NULL, size), *cursor, size);
    *cursor += size;
    return copy;
}

// The key seeds the checksum, so an entry under another's name fails like a damaged one.
ClusterSet *cache_parse_entry(Bytes entry, XXH128_hash_t key) {
    ClusterSet head = {0};
    uint64_t checksum;
    if (entry.size < sizeof checksum + HEAD_SIZE)
        return NULL;
    memcpy(&checksum, entry.data, sizeof checksum);
    memcpy((uint8_t *)&head + offsetof(ClusterSet, cluster_count), entry.data + sizeof checksum, HEAD_SIZE);
    Parts parts = parts_of(&head);
    if (parts.entry_size != entry.size)
        return NULL;
    const uint8_t *cursor = entry.data + sizeof checksum + HEAD_SIZE;
    ClusterSet *set = NEW(ClusterSet);
    *set = head;
    set->clusters = take(&cursor, parts.sizes[PART_CLUSTERS]);
    set->nodes = take(&cursor, parts.sizes[PART_NODES]);
    set->vertices = take(&cursor, parts.sizes[PART_VERTICES]);
    set->positions = take(&cursor, parts.sizes[PART_POSITIONS]);
    set->triangles = take(&cursor, parts.sizes[PART_TRIANGLES]);
    if (hash_cluster_set(set, key.low64) == checksum)
        return set;
    clusters_free(set);
    return NULL;
}

ClusterSet *cache_read(XXH128_hash_t key, const Mesh *mesh) {
    char *folder = cache_folder();
    if (!folder)
        return NULL;
    char *path = entry_path(folder, key);
    size_t size_limit = (size_t)mesh->triangle_count * sizeof(Cluster) * MAX_LOD_LEVELS;
    Bytes entry = {0};
    Error ignored;
    ClusterSet *set = file_read(path, size_limit, &entry, &ignored) ? cache_parse_entry(entry, key) : NULL;
    if (set)
        file_touch(path); // trimming spares the entries used last
    free(entry.data);
    free(path);
    free(folder);
    return set;
}

// Listing the folder after every entry would be quadratic, so it happens after the first and then now and again.
static void trim_when_due(const char *folder, uint64_t added) {
    static _Atomic uint64_t written;
    uint64_t before = atomic_fetch_add(&written, added);
    if (before == 0 || before / BYTES_BETWEEN_TRIMS != (before + added) / BYTES_BETWEEN_TRIMS)
        folder_trim(folder, ENTRY_SUFFIX, MAX_CACHE_BYTES);
}

void cache_write(XXH128_hash_t key, const ClusterSet *set) {
    char *folder = cache_folder();
    Error ignored;
    if (folder && folder_create(folder, &ignored)) {
        Parts parts = parts_of(set);
        uint64_t checksum = hash_cluster_set(set, key.low64);
        uint8_t *entry = reallocate(NULL, parts.entry_size);
        uint8_t *cursor = mempcpy(entry, &checksum, sizeof checksum);
        for (int i = 0; i < PART_COUNT; i++)
            cursor = mempcpy(cursor, parts.data[i], parts.sizes[i]);
        char *path = entry_path(folder, key);
        output_save(path, entry, parts.entry_size, &ignored);
        trim_when_due(folder, parts.entry_size);
        free(path);
        free(entry);
    }
    free(folder);
}
