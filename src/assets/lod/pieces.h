// The connected pieces of a patch.
#pragma once

#include "assets/lod/patch.h"

// Gives each triangle the layer of its piece. `error` is the one that simplifying the patch will have.
void sort_into_layers(const WeldedMesh *welded, Patch *patch, double error);

typedef struct {
    uint32_t vertex;
    vec3 start;
    Vec3 outward; // the move that doubles its piece's width
} Sprout;

// The vertices of the narrow pieces that are wholly in the patch, as an stb_ds array.
Sprout *find_sprouts(const WeldedMesh *welded, const bool *locked, const Patch *patch);
// Makes their pieces `factor` times as wide as they were, as far as the mesh's bounds allow. Returns how far the
// farthest vertex then is from its place in the full mesh.
double grow_sprouts(const WeldedMesh *welded, const Sprout *sprouts, double factor);
