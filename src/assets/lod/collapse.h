// A patch under edge collapses. A collapse moves one site onto a neighbour, whatever the topology: edges may be open
// or shared by many triangles, and a piece may vanish. Every cost here is a squared distance.
#pragma once

#include "assets/lod/box_tree.h"
#include "assets/lod/distance.h"
#include "assets/lod/shadow.h"

// A site with more triangles than this waits until its neighbours have thinned them.
#define MAX_FAN MAX_SWAPPED

typedef struct {
    Vec3 position;   // relative to the patch's origin
    uint32_t vertex; // of the mesh
    uint32_t first_corner;
    bool locked;
    Quadric quadric;
} Site;

// Corner c belongs to triangle c / 3.
typedef struct {
    const WeldedMesh *welded;
    Patch *patch;
    Shadow *shadow; // or NULL
    Vec3 origin;
    Site *sites;
    uint32_t *corner_sites;
    uint32_t *next_corners; // lists by site, in which dead triangles may linger
    bool *dead;
    BoxTree tree;                               // made on first use, which a smooth surface never needs
    uint32_t *first_witnesses, *next_witnesses; // lists by triangle
    uint32_t *new_homes;                        // for each witness, from the last collapse_cost()
    uint32_t site_count, live_count;
    double worst; // the cost so far
} Collapser;

// The live corners at one site.
typedef struct {
    uint32_t site, count;
    uint32_t corners[MAX_FAN];
} Fan;

static inline uint32_t corner_after(uint32_t corner, uint32_t steps) {
    return corner - corner % 3 + (corner + steps) % 3;
}

Collapser collapser_begin(const WeldedMesh *welded, const bool *locked, Patch *patch, Shadow *shadow);
// Leaves the live triangles in the patch.
void collapser_finish(Collapser *collapser);
// False if there are too many.
bool gather_fan(Collapser *collapser, uint32_t site, Fan *fan);
// Of the live triangles.
const BoxTree *triangle_tree(Collapser *collapser);
// The corner of the same triangle that lies at `site`, or NONE.
uint32_t corner_at_site(const Collapser *collapser, uint32_t corner, uint32_t site);
// The mesh's vertex that a corner of the fan takes at `target`, or NONE if it would have to cross a texture seam.
uint32_t vertex_after_collapse(const Collapser *collapser, const Fan *fan, uint32_t corner, uint32_t target);
// Follows a collapse_cost() of the same collapse that stayed within its limit.
void collapse(Collapser *collapser, const Fan *fan, uint32_t target);

// collapse_cost.c: the cost of the patch after the collapse. Once that is known to pass `limit`, a lower bound.
double collapse_cost(Collapser *collapser, const Fan *fan, uint32_t target, double limit);
