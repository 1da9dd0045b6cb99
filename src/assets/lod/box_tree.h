// Finds the boxes near a point, among a few thousand that may move.
#pragma once

#include "assets/lod/lanes.h"
#include "assets/lod/partition.h"

#define BOX_TREE_DEPTH 6

// A box in each lane.
typedef struct {
    Points min, max;
} BoxNode;

typedef struct {
    BoxNode *levels[BOX_TREE_DEPTH]; // the first has the boxes themselves; in the others each holds a node of the last
    uint32_t top_count;              // nodes in the last level
    uint32_t *ids, *places;          // from a place in the first level to an id, and back
} BoxTree;

// Returns the squared distance within which the search goes on; a negative one ends it.
typedef double BoxVisitor(void *context, uint32_t id);

// Reorders the boxes. Their ids are below `id_count`.
BoxTree box_tree_create(PlacedBox *boxes, uint32_t count, uint32_t id_count);
void box_tree_free(BoxTree *tree);
// Of a box that the tree holds.
void box_tree_move(BoxTree *tree, PlacedBox box);
void box_tree_remove(BoxTree *tree, uint32_t id);
// Visits the boxes that are nearer than a squared distance.
void box_tree_search(const BoxTree *tree, vec3 point, double within, BoxVisitor *visit, void *context);
