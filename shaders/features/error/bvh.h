// The bounding volume hierarchies that rays are traced through: one over each mesh's full-detail triangles, and two
// over the instances.
#ifndef FEATURES_ERROR_BVH_H
#define FEATURES_ERROR_BVH_H

#include "common/shared.h"

#define BVH_WIDTH 4u
#define MAX_BVH_DEPTH 16u
#define LEAF_TRIANGLES 2u

// A child is NONE, a node's index from its tree's root, or a leaf. A mesh's leaf has the index of its first triangle,
// and how many more follow. An instance's leaf has its handle.
#define CHILD_LEAF 0x80000000u
#define CHILD_MORE_SHIFT 29u     // 2 bits
#define CHILD_MOVING 0x10000000u // set by a ray on the nodes of the tree of moving instances
#define CHILD_INDEX 0x0fffffffu

// Each vector has a component for each child. A child that is NONE has the first one's box.
SHARED_STRUCT(BvhNode) {
    vec4 low[3];
    vec4 high[3];
    uint children[BVH_WIDTH];
};

// Its indices are into the geometry buffer, and are those of the rest pose.
SHARED_STRUCT(BvhTriangle) {
    uint vertices[3];
    uint cluster;
};

// An instance's mesh in its pose. All trees are one buffer, and an index counts items of its type from the start.
SHARED_STRUCT(MeshTree) {
    uint first_node;
    uint first_triangle;
    uint vertex_shift; // from a vertex at rest to its posed copy
    uint padding;
};

SHARED_STRUCT(TreeChange) {
    MeshTree tree;
    uint handle;
};

// Fits a copy of a mesh's tree to one pose.
SHARED_STRUCT(RefitJob) {
    MeshTree posed;
    uint first_rest_node;
    uint depth;
    uint level_starts[MAX_BVH_DEPTH + 1u];
};

SHARED_ARRAY(BvhNodeArray, BvhNode, 16);
SHARED_ARRAY(BvhTriangleArray, BvhTriangle, 16);
SHARED_ARRAY(MeshTreeArray, MeshTree, 16);
SHARED_ARRAY(TreeChangeArray, TreeChange, 4);
SHARED_ARRAY(RefitJobArray, RefitJob, 4);

SHARED_STRUCT(RayWorld) {
    BvhNodeArray trees;           // the meshes' and their poses'
    MeshTreeArray mesh_trees;     // by instance handle
    BvhNodeArray still_instances; // these two are in world centimetres
    BvhNodeArray moving_instances;
    TreeChangeArray tree_changes; // this frame's, to `mesh_trees`
    RefitJobArray refit_jobs;
    uint tree_change_count;
    uint refit_job_count;
};

#endif
