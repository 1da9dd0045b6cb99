// What the steps of building a LOD graph hand to each other.
#pragma once

#include "assets/clusters.h"

#define MAX_SAMPLE_POSES 8

// The mesh, and which of its vertices coincide.
typedef struct {
    const Mesh *mesh;
    uint32_t *sites;               // for each vertex, the first that lies at the same place in every pose
    vec3 *poses[MAX_SAMPLE_POSES]; // positions at some times of the rig's clips
    uint32_t pose_count;
} WeldedMesh;

typedef struct {
    uint32_t vertices[3]; // the mesh's
    uint32_t material;
} Triangle;

// A point of the full mesh, which stays with a triangle near it through every level. Errors are measured from these,
// so they are distances from the full mesh, not sums of steps.
typedef struct {
    vec3 position;
    uint32_t triangle;
} Witness;

typedef struct {
    Triangle *triangles;
    Witness *witnesses;
    uint32_t triangle_count, witness_count;
} Patch;

// A cluster, before it has its place in the ClusterSet.
typedef struct {
    Patch patch;
    Box box;
    LodBound own, parent;
} Draft;

// weld.c
WeldedMesh weld_mesh(const Mesh *mesh);
void welded_mesh_free(WeldedMesh *welded);
// All of the mesh's triangles, with coinciding vertices welded unless their texture coordinates matter and differ.
Patch full_patch(const WeldedMesh *welded);
void patch_free(Patch *patch);
// Numbers the values at some triangles' corners from 0, in order of first appearance. Returns how many differ.
uint32_t number_corners(const uint32_t *values, size_t count, uint32_t *numbers);

// split.c: appends clusters that hold the patch to an stb_ds array.
void split_patch(const WeldedMesh *welded, const Patch *patch, Draft **drafts);

// group.c
typedef struct {
    uint32_t *members; // indices of drafts, group after group
    uint32_t *starts;  // group_count + 1 places in `members`
    uint32_t group_count;
    bool *locked; // for each site, whether several groups use it
} Grouping;

Grouping group_drafts(const WeldedMesh *welded, const Draft *drafts, const uint32_t *pending, uint32_t count);
void grouping_free(Grouping *grouping);

// simplify.c: removes about half of the triangles, in place, without moving a locked site. `error` is how far the
// patch strays from the full mesh, before and after. False if that leaves all triangles, or none.
bool simplify_patch(const WeldedMesh *welded, const bool *locked, Patch *patch, double *error);

// pack.c
// A sphere around others, that still holds them when a shader checks in floats.
LodBound enclose_bounds(const LodBound *bounds, size_t count);
LodBound bound_of_box(Box box);
// The drafts come by rising level.
ClusterSet *pack_drafts(const Draft *drafts, uint32_t count);

// graph.c
ClusterSet *build_lod_graph(const WeldedMesh *welded);
