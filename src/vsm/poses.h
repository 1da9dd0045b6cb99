// Posed copies of animated meshes. Instances that started one clip at one time share a copy.
#pragma once

#include "gpu/batch.h"
#include "vsm/geometry.h"

typedef struct {
    uint64_t mesh_serial; // 0 for no pose
    double start;         // of the clip, in the scene's seconds
    int64_t clip;         // 64 bits, since the hash map must find no padding
} PoseKey;

typedef struct {
    PoseKey key;
    uint32_t mesh, users, first_cluster, first_vertex;
    Range words;
} MeshPose;

// Zeroed, it is empty.
typedef struct {
    MeshPose *table; // stb_ds hash map
} Poses;

PoseKey pose_key(const Scene *scene, const Instance *instance);
// Counts one more user of the instance's pose, and makes room for it if it is new. Returns GpuInstance.pose.
uint32_t poses_acquire(Poses *poses, Geometry *geometry, const Scene *scene, const Instance *instance);
void poses_release(Poses *poses, Geometry *geometry, PoseKey key);
// Uploads this frame's joints, and the jobs that apply them.
void poses_plan(const Poses *poses, const Geometry *geometry, const Scene *scene, GpuBatch *batch, World *world);
void poses_free(Poses *poses);
