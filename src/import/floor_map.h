// Where a person could stand in a model, on a grid over its focus.
#pragma once

#include "import/survey.h"

#define FLOOR_MAP_SIDE 64

typedef struct {
    Box area;
    double heights[FLOOR_MAP_SIDE * FLOOR_MAP_SIDE];
} FloorMap;

// At each point, the lowest surface that is inside no solid and has `headroom` above it.
void floor_map_build(FloorMap *map, const Survey *survey, Box area, double headroom);
// Of the nearest point; NAN without a floor.
double floor_map_height(const FloorMap *map, double x, double z);
