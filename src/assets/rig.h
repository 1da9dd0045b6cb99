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

// rig_pose() also takes NONE as the clip, for the rest pose.
void rig_free(Rig *rig);
bool rig_is_animated_by(const Rig *rig, uint32_t clip);
// A box that holds every vertex at every time of the clip: a bound, not a sampling.
Box rig_clip_bounds(const Rig *rig, uint32_t vertex_count, uint32_t clip);
