// Turns a mesh's `lods`, or else the cuts of `auto_lods`, into nodes that culling takes for a mesh of one level.
#pragma once

#include "vsm/geometry.h"

// The arrays are stb_ds's.
typedef struct {
    double radius;      // of the mesh's bounding sphere
    GpuMesh *headers;   // with only a screen size, triangles, and a first level that counts from `nodes`
    ClusterNode *nodes; // whose clusters count from the mesh's first
} LodChain;

// Also lists the parts of a mesh that is about to be uploaded, and says in `stored` which kind of LODs it has.
LodChain lod_chain_gather(const Scene *scene, const SceneMesh *source, StoredMesh *stored);
void lod_chain_free(LodChain *chain);
