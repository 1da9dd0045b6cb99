// Finds the boxes near a point, among a few thousand that may move.
#pragma once

#include "assets/lod/partition.h"

#define BOX_TREE_DEPTH 4

typedef struct {
    Box *levels[BOX_TREE_DEPTH]; // the first has the boxes themselves; in the others each holds a run of the last's
    uint32_t counts[BOX_TREE_DEPTH];
    uint32_t *ids, *places; // from a place in the first level to an id, and back
} BoxTree;

// Returns the squared distance within which the search goes on; a negative one ends it.
typedef double BoxVisitor(void *context, uint32_t id);

// Box i gets the id i.
BoxTree box_tree_create(const Box *boxes, uint32_t count);
void box_tree_free(BoxTree *tree);
// An empty box is never found.
void box_tree_move(BoxTree *tree, uint32_t id, Box box);
// Visits the boxes that are nearer than a squared distance.
void box_tree_search(const BoxTree *tree, Vec3 point, double within, BoxVisitor *visit, void *context);
