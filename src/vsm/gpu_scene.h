// The scene's copy on the device, and the invalidations that its changes call for (8.1, 8.2). Every configuration
// shares it.
#pragma once

#include "common/pages.h"
#include "vsm/chunks.h"
#include "vsm/poses.h"

// What the host remembers of an instance handle.
typedef struct {
    uint32_t flags, changed_tick, deformed_tick, pose_offset; // as in GpuInstance, but without INSTANCE_MIRRORED
    uint32_t triangles;
    PoseKey pose;
    bool listed_recent, listed_always; // it is in GpuScene.recent, or in GpuScene.always
} Tracked;

// r.ViewDistanceScale and r.StaticMeshLODDistanceScale.
typedef struct {
    double draw, lod;
} DistanceScales;

// Sums over the instances that are drawn while they are in range, at full detail.
typedef struct {
    int64_t triangles, nanite_casters, non_nanite_casters;
    int64_t by_distance; // instances with LODs or a draw distance
    int64_t surfaces[8]; // instances, by Surface
} SceneTotals;

typedef struct {
    Gpu *gpu;
    uint32_t tick; // of the frame planned last, counting from 1
    Geometry geometry;
    Poses poses;
    Chunks chunks;
    GpuBuffer instances[MAX_STREAMS], before[MAX_STREAMS]; // as in World
    SceneTotals totals;
    uint32_t recent_frames; // the highest Cache.FramesStaticThreshold of any configuration so far
    // stb_ds arrays.
    Tracked *tracked;
    uint32_t *recent;            // handles that changed within `recent_frames`
    uint32_t *always;            // handles whose invalidation mode is, or was until this frame, `always`
    GpuInstance *new_states;     // this frame's
    Invalidation *invalidations; // likewise
} GpuScene;

GpuScene gpu_scene_create(Gpu *gpu, uint32_t stream_count);
void gpu_scene_free(GpuScene *gpu_scene);

// Whether the next gpu_scene_plan() overwrites something that frames in flight use.
bool gpu_scene_needs_idle(const GpuScene *gpu_scene, const Scene *scene);
// Starts the next tick. Returns the frame's part of the World.
World gpu_scene_plan(GpuScene *gpu_scene, const Scene *scene, DistanceScales scales, GpuBatch *batch);
// Fills in the buffers that outlive a frame.
void gpu_scene_bind(const GpuScene *gpu_scene, Stream stream, World *world);

// Appends the instances that go back to the static layer in this frame to an stb_ds array.
void gpu_scene_find_settled(GpuScene *gpu_scene, uint32_t threshold, bool deformation_counts,
                            Invalidation **invalidations);
