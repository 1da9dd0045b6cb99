// A route over a floor that keeps heading for where it has not been.
#pragma once

#include "import/floor.h"

#define TOUR_REACH 3.0 // metres; floor this near to the route counts as visited

typedef struct {
    uint32_t *cells;   // stb_ds; each is a step from the one before
    float *remoteness; // of each cell of the floor: how far one has to walk to the route
    Box sights;        // goals in here are preferred
} Tour;

// At an open place near the level's heart.
Tour tour_begin(const Floor *floor, const Survey *survey);
// Walks on to one further goal. False, without a step, once all of the floor has been visited; never the first time.
bool tour_extend(Tour *tour, const Floor *floor);
void tour_free(Tour *tour);

// The share of the floor that is within reach of the first `count` cells.
double tour_coverage(const Tour *tour, const Floor *floor, size_t count);
