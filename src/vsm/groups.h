// Sorts instance slots into groups that lie close together, for culling many at once. The grouping affects speed only.
#pragma once

#include "common/world.h"
#include "gpu/batch.h"
#include "scene/scene.h"

// Slots that came after the last sort are grouped in their own order.
typedef struct {
    Gpu *gpu;
    GpuBuffer members, boxes;
    uint32_t capacity;  // in slots, a multiple of GROUP_INSTANCES
    uint32_t *group_of; // by slot
    bool *is_stale;     // by group: its box must be found again
    uint32_t *stale;    // stb_ds array of those groups
    uint64_t disorder;  // grows with the changes since the last sort
    bool just_sorted;   // in this frame, whose changes therefore add no disorder
} Groups;

// Whether groups_sort() is due, given this frame's changes.
bool groups_need_sort(const Groups *groups, const Scene *scene);
// No frame may be in flight.
void groups_sort(Groups *groups, const Scene *scene);

// For each slot that is updated. `changes` are its CHANGE_ flags.
void groups_touch(Groups *groups, uint32_t slot, uint32_t changes);
// Uploads the list of groups whose boxes must be found again.
void groups_plan(Groups *groups, const Scene *scene, GpuBatch *batch, World *world);
void groups_free(Groups *groups);
