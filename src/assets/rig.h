// What poses a Rig, for the code that builds one.
#pragma once

#include "assets/motion.h"

// A node that some joint hangs from.
typedef struct {
    uint32_t node;   // in the Motion
    uint32_t parent; // an earlier bone, or NONE
} Bone;

typedef struct {
    uint32_t bone; // NONE for what stands still
    Affine inverse_bind;
} Joint;

typedef struct {
    uint32_t node;      // in the Motion
    uint32_t component; // of that node's weights
    float rest_weight;
} MorphTarget;

// Arrays are stb_ds's.
struct RigMotion {
    Motion *shared;
    Bone *bones;
    Joint *joints;
    MorphTarget *targets;
};

void rig_free(Rig *rig);
// About how many steps bounding the clip takes; 0 if it moves nothing.
double rig_clip_work(const Rig *rig, uint32_t clip);
// Grows each clip's bounds until they hold every vertex at every time: by a bound, not by sampling.
void rig_bound_clips(Rig *rig, uint32_t vertex_count);
