// The trees over the meshes' full-detail triangles, on the device. A mesh gets one when an instance first uses it, and
// each pose gets a copy of the nodes, which the device fits to it in every frame that is traced.
#pragma once

#include "features/error/bvh_build.h"
#include "vsm/gpu_scene.h"

typedef struct {
    uint64_t serial; // of the SceneMesh; 0 without a tree
    Range words;
    MeshTree tree;
    Bvh shape; // without the nodes
} RestTree;

typedef struct {
    PoseKey key;
    Range words;
    uint32_t first_node;
} PosedTree;

// Start with `gpu` set.
typedef struct {
    Gpu *gpu;
    GpuBuffer trees, mesh_trees; // as in RayWorld
    Ranges space;                // of `trees`, in words
    RestTree *at_rest;           // stb_ds array, parallel to the scene's meshes
    PosedTree *posed;            // stb_ds hash map
} MeshTrees;

// Whether the next mesh_trees_plan() overwrites something that frames in flight use.
bool mesh_trees_need_idle(const MeshTrees *trees, const Scene *scene, const GpuScene *gpu_scene);
// Takes every frame, after the core has planned it. Uploads the frame's changes and jobs.
void mesh_trees_plan(MeshTrees *trees, const Scene *scene, GpuScene *gpu_scene, GpuBatch *batch, RayWorld *world);
void mesh_trees_free(MeshTrees *trees);
