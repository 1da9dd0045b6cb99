// The floor that a walk uses: of all the places in a level where a person can stand, one connected part.
#pragma once

#include "import/survey.h"
#include "import/voxels.h"

typedef struct {
    FloorCell *cells; // each can be reached from any other
    uint32_t count;
    Vec3 origin; // of the cells' grid
    double cell_width;
    bool is_cropped; // the level is too large, so only its middle was searched
} Floor;

// Takes the part that most of the level stands on, so neither a roof nor the inside of a solid. False if there is no
// room to walk anywhere. Free the floor whether or not this succeeds.
bool floor_find(Floor *floor, const Survey *survey);
void floor_free(Floor *floor);

static inline Vec3 floor_point(const Floor *floor, uint32_t cell) {
    const FloorCell *own = &floor->cells[cell];
    return vec3_add(floor->origin,
                    (Vec3){(own->x + 0.5) * floor->cell_width, own->height, (own->z + 0.5) * floor->cell_width});
}

// The cell that is `x` and `z` away, each from -1 to 1, or NO_CELL. A diagonal step cuts no corner.
static inline uint32_t floor_step(const Floor *floor, uint32_t cell, int x, int z) {
    uint32_t along_x = x ? floor->cells[cell].neighbours[1 + x] : cell;
    uint32_t along_z = z ? floor->cells[cell].neighbours[2 - z] : cell;
    if (along_x == NO_CELL || along_z == NO_CELL)
        return NO_CELL;
    return z ? floor->cells[along_x].neighbours[2 - z] : along_x;
}
