// A patch under edge collapses. A collapse moves one site onto a neighbour, whatever the topology: edges may be open
// or shared by many triangles, and a piece may vanish. Every cost here is a squared distance.
#pragma once

#include "assets/lod/box_tree.h"
#include "assets/lod/distance.h"
#include "assets/lod/shadow.h"

// A site with more triangles than this waits until its neighbours have thinned them.
#define MAX_FAN MAX_SWAPPED

typedef struct {
    vec3 position;
    uint32_t vertex; // of the mesh
    uint32_t first_corner;
    bool locked;
    uint32_t mark; // for whoever lists sites
} Site;

// No triangle but those at `site` is nearer to `point` than `distance`, while `live_count` are left.
typedef struct {
    vec3 point;
    uint32_t site, live_count;
    double distance;
} Gap;

// Corner c belongs to triangle c / 3.
typedef struct {
    const WeldedMesh *welded;
    Patch *patch;
    PatchShadow *shadow; // or NULL
    Vec3 origin;
    Site *sites;
    Quadric *quadrics; // for each site, about the origin
    uint32_t *corner_sites;
    uint32_t *next_corners; // lists by site, in which dead triangles may linger
    bool *dead;
    bool two_sided;                             // some triangle is
    BoxTree tree;                               // made on first use, which a smooth surface never needs
    uint32_t *first_witnesses, *next_witnesses; // lists by triangle
    uint32_t *new_homes;                        // for each witness, from the last collapse_cost()
    Gap gap; // the last that was searched, which the site's other targets will come to as well
    uint32_t site_count, live_count;
    double worst; // the cost so far
} Collapser;

// The live corners at one site.
typedef struct {
    uint32_t site, count;
    uint32_t corners[MAX_FAN];
    uint32_t seconds[MAX_FAN], thirds[MAX_FAN]; // the sites at the next two corners
} Fan;

static inline uint32_t corner_after(uint32_t corner, uint32_t steps) {
    return corner - corner % 3 + (corner + steps) % 3;
}

static inline bool fan_touches(const Fan *fan, uint32_t index, uint32_t site) {
    return (fan->seconds[index] == site) | (fan->thirds[index] == site);
}

// As the quadrics take it.
static inline Vec3 site_offset(const Collapser *collapser, uint32_t site) {
    return vec3_sub(widen3(collapser->sites[site].position), collapser->origin);
}

Collapser collapser_begin(const WeldedMesh *welded, const bool *locked, Patch *patch, PatchShadow *shadow);
// Leaves the live triangles in the patch.
void collapser_finish(Collapser *collapser);
// Sums of these are equal only for the same sites, short of a chance of one in billions.
static inline uint64_t scrambled(uint32_t site) {
    uint64_t bits = (site + 1ULL) * 0x9e3779b97f4a7c15;
    return (bits ^ bits >> 32) * 0x9e3779b97f4a7c15;
}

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
