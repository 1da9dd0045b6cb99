// Orders boxes so that runs of a given length are compact: a k-d tree whose leaves are full.
#pragma once

#include "assets/mesh.h"

typedef struct {
    float min[3], max[3];
    uint32_t id;
} PlacedBox;

PlacedBox placed_box(Box box, uint32_t id);
// Afterwards boxes [0, run), [run, 2 * run) and so on are the leaves.
void partition_boxes(PlacedBox *boxes, size_t count, size_t run);
