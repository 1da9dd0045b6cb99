// What the steps of building a LOD graph hand to each other.
#pragma once

#include "assets/clusters.h"
#include "assets/floats.h"
#include "assets/lod/distance.h"
#include "assets/lod/partition.h"

#define MAX_SAMPLE_POSES 8

// Shadows are measured from both ends of each axis.
enum { SHADOW_AXES = 9, SHADOW_VIEWS = 2 * SHADOW_AXES };

// Narrow pieces have a shadow of their own, as the broad ones around them would hide its loss but also receive it.
typedef enum { LAYER_BROAD, LAYER_NARROW, LAYER_COUNT } Layer;

// Shadow area over that of the same part of the full mesh.
typedef struct {
    float of[LAYER_COUNT][SHADOW_VIEWS];
} ShadowShares;

// The mesh, and which of its vertices coincide.
typedef struct {
    const Mesh *mesh;
    uint32_t *sites;               // for each vertex, the first that lies at the same place in every pose
    vec3 *poses[MAX_SAMPLE_POSES]; // positions at some times of the rig's clips
    uint32_t pose_count;
    // While the graph is built: where each vertex is in the clusters that have no parent yet. A group moves only
    // vertices that no other uses.
    vec3 *positions;
} WeldedMesh;

typedef struct {
    uint32_t vertices[3]; // the mesh's
    uint32_t material;
    unsigned layer : 1;
    unsigned source : 31; // its place in the patch that it was simplified from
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
    double error; // how far it strays from the full mesh
    ShadowShares shares;
    bool hurried; // levels are running out, so it must be halved whatever the error
} Patch;

// A cluster, before it has its place in the ClusterSet.
typedef struct {
    Patch patch; // until it has a parent
    // As a ClusterSet holds them.
    uint32_t *vertices, *triangles;
    vec3 *positions;
    uint32_t vertex_count, triangle_count, material;
    double areas[LAYER_COUNT]; // twice
    Box box;
    LodBound own, parent;
} Draft;

static inline Facet triangle_facet(const WeldedMesh *welded, const Triangle *triangle) {
    const uint32_t *vertices = triangle->vertices;
    return facet_of(widen3(welded->positions[vertices[0]]), widen3(welded->positions[vertices[1]]),
                    widen3(welded->positions[vertices[2]]));
}

// Twice the area long.
static inline Vec3 triangle_normal(const WeldedMesh *welded, const Triangle *triangle) {
    return triangle_facet(welded, triangle).normal;
}

static inline PlacedBox triangle_box(const WeldedMesh *welded, const Patch *patch, uint32_t triangle) {
    const uint32_t *vertices = patch->triangles[triangle].vertices;
    vec3 a = welded->positions[vertices[0]], b = welded->positions[vertices[1]], c = welded->positions[vertices[2]];
    vec3 low = {MIN(a.x, b.x), MIN(a.y, b.y), MIN(a.z, b.z)};
    vec3 high = {MAX(a.x, b.x), MAX(a.y, b.y), MAX(a.z, b.z)};
    return (PlacedBox){{MIN(low.x, c.x), MIN(low.y, c.y), MIN(low.z, c.z)},
                       {MAX(high.x, c.x), MAX(high.y, c.y), MAX(high.z, c.z)},
                       triangle};
}

static inline Box triangle_bounds(const WeldedMesh *welded, const Patch *patch, uint32_t triangle) {
    PlacedBox box = triangle_box(welded, patch, triangle);
    return (Box){{box.min[0], box.min[1], box.min[2]}, {box.max[0], box.max[1], box.max[2]}};
}

// patch.c
// Numbers the values at some triangles' corners from 0, in order of first appearance. Returns how many differ.
uint32_t number_corners(const uint32_t *values, size_t count, uint32_t *numbers);
void patch_free(Patch *patch);
Box patch_box(const WeldedMesh *welded, const Patch *patch);
// One layer's shares for a whole of `count` parts, from theirs, which follow each other, and their areas.
void mix_shares(const float *parts, const double *areas, size_t count, float *mixed);

// weld.c
WeldedMesh weld_mesh(const Mesh *mesh);
void welded_mesh_free(WeldedMesh *welded);
// All of the mesh's triangles, with coinciding vertices welded unless their texture coordinates matter and differ.
Patch full_patch(const WeldedMesh *welded);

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

// simplify.c: removes about half of the triangles, in place, without moving a locked site. False if that leaves all
// triangles, or none. `shadow` is NULL, or the patch's, which then counts towards the error and is kept up to date.
typedef struct PatchShadow PatchShadow;
bool simplify_patch(const WeldedMesh *welded, const bool *locked, Patch *patch, PatchShadow *shadow);

// coarsen.c: the same, and keeps the area of its shadow. It may move sites that are not locked.
bool coarsen_patch(const WeldedMesh *welded, const bool *locked, Patch *patch);

// pack.c
// A sphere around others, that still holds them when a shader checks in floats.
LodBound enclose_bounds(const LodBound *bounds, size_t count);
LodBound bound_of_box(Box box);
// The drafts come by rising level.
ClusterSet *pack_drafts(const Draft *drafts, uint32_t count);

// graph.c
ClusterSet *build_lod_graph(WeldedMesh welded);
