// The part of Recast that finds where a person can stand, for C. Coordinates start at 0 in a corner of the grid.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define NO_CELL UINT32_MAX
#define MAX_VOXEL_LAYERS 8191

// In metres.
typedef struct {
    int columns[2]; // along X and Z
    float cell_width, layer_height;
    float body_height, body_radius, step_height;
} VoxelLayout;

// A square of floor with room for the body.
typedef struct {
    uint32_t neighbours[4]; // a step away along -X, +Z, +X and -Z; or NO_CELL
    uint16_t x, z;
    float height, headroom;
    float clearance;  // to the nearest place where one cannot stand
    bool is_enclosed; // the surface above faces away from it, as inside a solid
} FloorCell;

typedef struct Voxels Voxels;

Voxels *voxels_create(VoxelLayout layout);
// Three corners of three numbers.
void voxels_add_triangle(Voxels *voxels, const float corners[9], bool is_floor, bool faces_down);
// Frees the voxels. The cells are in the order of z, x and height, and the caller frees them. NULL without any, or if
// there are more than Recast can hold.
FloorCell *voxels_into_floor(Voxels *voxels, uint32_t *count);

#ifdef __cplusplus
}
#endif
