// Cluster hierarchies and deformation, as assets/ builds them and shaders read them. Lengths are in the mesh's units.
#ifndef COMMON_GEOMETRY_H
#define COMMON_GEOMETRY_H

#include "common/shared.h"

#define CLUSTER_TRIANGLES 128u
#define CLUSTER_VERTICES 255u
#define NODE_CLUSTERS 16u
#define MAX_LOD_LEVELS 32u
// The parent of a cluster that nothing coarser replaces.
#define ROOT_ERROR 1e20f
#define ROOT_LEVEL 255u

// How far a simplified group strays from the full mesh. A parent's sphere holds its children's, its error is no
// smaller and its level is greater. Both sides of one simplification carry the same bits, so that a cut has no cracks.
SHARED_STRUCT(LodBound) {
    vec3 center;
    float radius;
    float error; // 0 at level 0
    uint level;  // 0 is the full mesh
};

// Drawn when `own` is fine enough for the view and `parent` is not.
SHARED_STRUCT(Cluster) {
    vec3 center; // of the box around its vertices
    vec3 extent; // half sizes
    uint first_vertex;
    uint vertex_count;
    uint first_triangle; // a triangle is one word: three bytes that count from first_vertex
    uint triangle_count;
    uint material;
    uint first_uv; // set on the device only
    LodBound own;
    LodBound parent;
};

// Neighbouring clusters of one level.
SHARED_STRUCT(ClusterNode) {
    vec3 center; // of the box around its clusters' boxes
    vec3 extent;
    uint first_cluster;
    uint cluster_count;
    vec3 lod_center; // a sphere around its clusters' own and parent spheres
    float lod_radius;
    float min_error; // of `own`
    float max_parent_error;
};

// The nodes of one level. A level's nodes follow those of the level before it.
SHARED_STRUCT(LodLevel) {
    uint first_node;
    uint node_count;
    float min_error;
    float max_parent_error;
};

// A posed vertex is the sum over its JointWeights of weight * joint * (bind position + the sum over its MorphDeltas
// of the target's weight * delta). A node's animation is a joint of weight 1.
SHARED_STRUCT(RigVertex) {
    vec3 bind_position;
    uint first_joint_weight;
    uint joint_weight_count; // 1 to 16
    uint first_morph_delta;
    uint morph_delta_count; // at most 256
};

SHARED_STRUCT(JointWeight) {
    uint joint;
    float weight;
};

SHARED_STRUCT(MorphDelta) {
    uint target;
    vec3 delta;
};

#endif
