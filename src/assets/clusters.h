// A mesh cut into clusters with levels of detail. Level 0 holds exactly the mesh's triangles.
#pragma once

#include "assets/mesh.h"

typedef struct {
    Cluster *clusters; // ordered by level, then by node
    ClusterNode *nodes;
    uint32_t *vertices; // each cluster's own vertices, as indices of the mesh's
    vec3 *positions;    // of those: the mesh's, except where a coarse level has widened a thin piece
    uint32_t *triangles;
    uint32_t cluster_count, node_count, vertex_count, triangle_count, level_count;
    LodLevel levels[MAX_LOD_LEVELS];
    vec3 lod_center; // a sphere around every node's LOD sphere
    float lod_radius;
    uint64_t hash; // of the mesh and all of the above
} ClusterSet;

// Builds in parallel, or reads the disk cache: the result is the same. Release it with clusters_free().
// Safe to call from several threads.
ClusterSet *clusters_build(const Mesh *mesh);
void clusters_free(ClusterSet *set);
