// The two trees over the instances. That of the still ones stays on the device. An instance that changes joins the
// moving ones, whose tree is sent with every frame. Its old leaf does no harm: a ray tests the instance as it is now.
#pragma once

#include "features/error/bvh_build.h"
#include "vsm/gpu_scene.h"

// Start with `gpu` set. The arrays are stb_ds's.
typedef struct {
    Gpu *gpu;
    GpuBuffer still;      // RayWorld.still_instances
    PlacedBox *moving;    // their ids are handles
    uint32_t *places;     // by handle: its index in `moving`, or NONE
    Bvh tree;             // over `moving`
    bool tree_is_short;   // of the latest to join
    float built_area;     // what bvh_refit() gave when it was new
    uint32_t left_behind; // leaves of the still tree whose instance has changed since
    uint64_t waste;       // work that a new still tree would have saved, in boxes refitted
} InstanceTrees;

// Takes every frame, after the core has planned it. Returns whether instance_trees_settle() is due.
bool instance_trees_follow(InstanceTrees *trees, const Scene *scene, const GpuScene *gpu_scene);
// Puts all instances that did not move in this frame into a new still tree. No frame may be in flight.
void instance_trees_settle(InstanceTrees *trees, const Scene *scene, const GpuScene *gpu_scene);
// Uploads the moving tree, and returns its address.
uint64_t instance_trees_upload(InstanceTrees *trees, GpuBatch *batch);
void instance_trees_free(InstanceTrees *trees);
