// The scene's meshes on the device, in one buffer for each stream.
#pragma once

#include "base/ranges.h"
#include "common/world.h"
#include "gpu/buffer.h"
#include "scene/scene.h"
#include "vsm/stream.h"

// A mesh, or level 0 of one of its LODs. The first two are the scene's. Each index counts items of its type.
typedef struct {
    const Mesh *mesh;
    ClusterSet set;
    uint32_t first_cluster, first_vertex, first_rig_vertex;
} MeshPart;

typedef struct {
    uint64_t serial; // of the SceneMesh; 0 in a free handle
    Range words;
    uint32_t index; // of its GpuMesh
    // stb_ds array: the mesh, and then each of its `lods`. Their clusters follow each other, so that one offset leads
    // from any of them to its posed copy.
    MeshPart *parts;
    uint32_t cluster_count; // of all parts
    bool has_other_than_plain_masks, masked, has_own_lods, has_auto_lods;
} StoredMesh;

typedef struct {
    Gpu *gpu;
    uint32_t stream_count;
    GpuBuffer buffers[MAX_STREAMS];
    Ranges space;        // in words
    StoredMesh *meshes;  // stb_ds array, parallel to the scene's
    uint32_t mask_rules; // RULE_ALPHA_MASKS and RULE_PLAIN_MASKS
} Geometry;

// Sections of different types within one range of the buffer.
typedef struct {
    Range words;
    uint64_t used;
} Block;

#define WORDS_OF(Type) (sizeof(Type) / sizeof(uint32_t))
// The most words that a section takes. It starts at a multiple of its item's size, which wastes less than one item.
#define SECTION_WORDS(Type, count) (((uint64_t)(count) + 1) * WORDS_OF(Type))

Geometry geometry_create(Gpu *gpu, uint32_t stream_count);
void geometry_free(Geometry *geometry);

// Uploads new meshes and frees removed ones. No frame may be in flight.
void geometry_update(Geometry *geometry, const Scene *scene);

// Give `words` back to `space` when done.
Block geometry_take(Geometry *geometry, uint64_t words);
// Adds a section. Returns the index of its first item, in items of that size from the buffer's start.
uint32_t block_place(Block *block, size_t item_words, uint64_t count);
