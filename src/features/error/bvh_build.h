// Builds a hierarchy of four-way nodes over boxes, by the surface area heuristic.
#pragma once

#include "assets/lod/partition.h"
#include "features/error/bvh.h"

// Zeroed, it holds no memory.
typedef struct {
    BvhNode *nodes; // stb_ds array: the root, and then level by level
    uint32_t depth;
    uint32_t level_starts[MAX_BVH_DEPTH + 1];
} Bvh;

// Reorders the boxes, so that each leaf is a run of at most `leaf_size`. Without boxes the root has no children.
// The result does not depend on the number of threads.
void bvh_build(Bvh *bvh, PlacedBox *boxes, uint32_t count, uint32_t leaf_size);
// For a tree with one box to a leaf, whose boxes have moved. Returns the sum of its nodes' areas, which a ray's
// work follows.
float bvh_refit(Bvh *bvh, const PlacedBox *boxes);
void bvh_free(Bvh *bvh);
