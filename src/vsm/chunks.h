// Sorts instance handles into chunks that lie close together, for culling many at once. The order affects speed only.
#pragma once

#include "common/world.h"
#include "gpu/batch.h"
#include "scene/scene.h"
#include "vsm/stream.h"

// Handles that came after the last sort are taken in their own order.
typedef struct {
    Gpu *gpu;
    uint32_t stream_count;
    GpuBuffer members, boxes[MAX_STREAMS];
    uint32_t capacity;  // in handles, a multiple of CHUNK_INSTANCES
    uint32_t *chunk_of; // by handle
    bool *is_stale;     // by chunk: its box must be found again
    uint32_t *stale;    // stb_ds array of those chunks
    uint64_t disorder;  // grows with the changes since the last sort
    bool just_sorted;   // in this frame, whose changes therefore add no disorder
} Chunks;

// Whether chunks_sort() is due, given this frame's changes.
bool chunks_need_sort(const Chunks *chunks, const Scene *scene);
// No frame may be in flight.
void chunks_sort(Chunks *chunks, const Scene *scene);

// For each handle that is updated. `changes` are its CHANGE_ flags.
void chunks_touch(Chunks *chunks, uint32_t handle, uint32_t changes);
// Uploads the list of chunks whose boxes must be found again.
void chunks_plan(Chunks *chunks, const Scene *scene, GpuBatch *batch, World *world);
void chunks_free(Chunks *chunks);
