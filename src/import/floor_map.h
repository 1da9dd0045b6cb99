// Where a person could stand in a model, on a grid over its focus.
#pragma once

#include "import/survey.h"

#define FLOOR_MAP_SIDE 64

typedef struct {
    double height; // NAN where there is no floor
    bool is_covered;
} Floor;

typedef struct {
    Box area;
    Floor floors[FLOOR_MAP_SIDE * FLOOR_MAP_SIDE];
} FloorMap;

// At each point, the lowest surface that is inside no solid and has `headroom` above it; or else the highest.
void floor_map_build(FloorMap *map, const Survey *survey, Box area, double headroom);
// Of the nearest point.
Floor floor_map_at(const FloorMap *map, double x, double z);
