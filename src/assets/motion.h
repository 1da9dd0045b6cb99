// A tree of nodes and the keyframes that move it, interpolated as in appendix C of the glTF 2.0 specification.
#pragma once

#include "assets/mesh.h"

#include <stdatomic.h>

// The last two belong to a light, which has a MotionNode of its own for them.
typedef enum {
    TRACK_TRANSLATION,
    TRACK_ROTATION,
    TRACK_SCALE,
    TRACK_WEIGHTS,
    TRACK_VISIBLE,
    TRACK_INTENSITY,
    TRACK_COLOUR,
} TrackKind;
typedef enum { INTERPOLATION_LINEAR, INTERPOLATION_STEP, INTERPOLATION_CUBIC } Interpolation;

// The keyframes of one property of one node in one animation.
typedef struct {
    uint32_t animation;
    TrackKind kind;
    Interpolation interpolation;
    uint32_t key_count;  // at least 1
    uint32_t width;      // numbers in a value
    const float *times;  // never falling
    const float *values; // a cubic key has three: in-tangent, value, out-tangent
} Track;

typedef struct {
    Vec3 translation;
    Quat rotation; // unit length
    Vec3 scale;
} NodePose;

typedef struct {
    uint32_t parent; // or NONE
    Affine local;    // at rest
    NodePose rest;   // the same, unless the file gave a matrix
    Track *tracks;   // stb_ds array, by rising animation
} MotionNode;

// Shared by a file and the rigs made from it, and never changed once loaded. Arrays are stb_ds's.
typedef struct {
    atomic_uint references;
    MotionNode *nodes;
    double *durations; // of each animation
    float **keys;      // what the tracks point to; entries may be NULL
} Motion;

// Holds every value that a track takes over some time.
typedef struct {
    double min, max;
} Range;

Motion *motion_create(void);
Motion *motion_retain(Motion *motion);
void motion_release(Motion *motion);

// Below, `animation` may be NONE for the rest pose, and a time lies within the animation.
double motion_looped_time(const Motion *motion, uint32_t animation, double seconds);
const Track *motion_track(const MotionNode *node, uint32_t animation, TrackKind kind);
bool motion_moves_node(const MotionNode *node, uint32_t animation);
NodePose motion_node_pose(const MotionNode *node, uint32_t animation, double time);
Affine motion_local(const MotionNode *node, uint32_t animation, double time);

// One number of a track that is not a rotation.
double track_number(const Track *track, uint32_t component, double time);
Range track_range(const Track *track, uint32_t component, double start, double end);
// How far, at most, the rotations between two times take a unit vector from where `reference` takes it.
double track_swing(const Track *track, Quat reference, double start, double end);
