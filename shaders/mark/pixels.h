// Camera samples and the lights that they meet, for marking and for projection.
#ifndef MARK_PIXELS_H
#define MARK_PIXELS_H

#include "common/shared.h"

#define MARK_CELL_SIZE 16u // a group marks a square of samples

// A grid of camera samples. Positions are relative to the camera.
SHARED_STRUCT(Receivers) {
    DeviceAddress samples; // the cameras' dynamic layer
    uvec2 size;
    uint first_slot;
    uint behind_slot; // of the opaque grid, which a front layer must be nearer than; or NONE
    uint pages_in_row;
    uint perspective;
    // With perspective a sample is at (corner + x * across + y * down) / depth; without, add (1 - depth) * ahead.
    vec3 corner;
    vec3 across;
    vec3 down;
    vec3 ahead;
    vec3 axes[3];     // right, down and forward
    float pixel_size; // at depth 1
    float dof_focus;  // in near-plane distances
    float dof_blur;
};

// The pose that one level of a clipmap holds, and its bias.
SHARED_STRUCT(SunLevel) {
    vec3 axes[3];      // u, v and the light's direction
    float bias_factor; // 2^bias, which shortens the level's reach; at least 1
    ivec3 camera_cell; // along the axes
    vec3 camera_offset;
};

SHARED_ARRAY(SunLevelArray, SunLevel, 16);

// One view's clipmap.
SHARED_STRUCT(Sun) {
    DeviceAddress levels; // a SunLevelArray, for VARIANT_SUN_LEVELS; 0 if all levels have the pose below
    vec3 axes[3];         // u, v and the light's direction
    float level_factor;   // the level is floor(log2(distance * level_factor)), before dynamic biases
    ivec2 camera_cell;    // along u and v
    vec2 camera_offset;
    int first_level;
    int last_level;
    uint first_map;
    uint storage; // of the first level; the others follow
    uint storage_halves;
    uint flags; // of the first level
};

#define LOCAL_SPOT 0u
#define LOCAL_POINT 1u
#define LOCAL_RECT 2u

// A light with full maps, as one view sees it.
SHARED_STRUCT(LocalLight) {
    vec3 position; // relative to the camera
    float range;
    vec3 direction;
    float cos_cone;
    vec3 right; // a spot light's axes
    float focal;
    vec3 up;
    float mip_factor; // the mip is floor(log2(pixel size * mip_factor / distance)), before dynamic biases
    uint type;
    uint first_map;
    uint storage; // of the first face; the others follow
    uint storage_halves;
};

SHARED_ARRAY(LocalLightArray, LocalLight, 16);

// One grid against one sun, or against some of its view's local lights.
SHARED_STRUCT(LitPixels) {
    Receivers receivers;
    Sun sun;
    LocalLightArray local_lights;
    uint local_light_count;
    uint local_flags; // MAP_RECEIVER_MASK
};

// The marking passes' own uniforms. A configuration that has nothing to mark has a grid of no samples.
SHARED_STRUCT(Marking) {
    LitPixels pixels;
};

#endif
