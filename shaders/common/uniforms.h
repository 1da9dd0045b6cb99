// Everything that a pass is given.
#ifndef COMMON_UNIFORMS_H
#define COMMON_UNIFORMS_H

#include "common/pages.h"
#include "common/work.h"
#include "common/world.h"
#include "features/explain/records.h"
#include "features/policy/facts.h"
#include "features/project/shading.h"
#include "features/share/peers.h"

// Specialization constant 0.
#define VARIANT_CAMERA 0x1u
#define VARIANT_CPU 0x2u          // tuned for a software driver
#define VARIANT_WIDE 0x4u         // a group for each item, rather than a thread
#define VARIANT_MERGED 0x8u       // the HZB of both layers
#define VARIANT_RESOLVE 0x10u     // without 64-bit atomics, the camera's second pass: payloads where the depth won
#define VARIANT_HARDWARE 0x20u    // culls for the hardware rasterizer
#define VARIANT_RECONVERGES 0x40u // a subgroup's threads meet again after a branch
#define VARIANT_FROXELS 0x80000u  // marks for the corners of the samples' froxels
#define VARIANT_MASKS 0x40000u    // some material is alpha-masked

#define RULE_NANITE_HZB 0x1u
#define RULE_NON_NANITE_HZB 0x2u
#define RULE_INVALIDATE_HZB 0x4u
#define RULE_BUILD_HZB 0x8u
#define RULE_MERGED_HZB 0x10u
#define RULE_POST_PASS 0x20u
#define RULE_FULL_HZB 0x40u
#define RULE_FULL_CLEARS 0x80u
#define RULE_LRU 0x100u
#define RULE_DEFORMATION_INVALIDATES 0x200u
#define RULE_NON_NANITE_IS_DETAIL 0x400u
#define RULE_LOD_DELTA 0x800u
#define RULE_CULL_BACK_FACES 0x1000u
#define RULE_FROXELS 0x2000u
#define RULE_GROUP_CULLING 0x4000u
#define RULE_TRUE_BOUNDS 0x8000u // wind grows bounds by its amplitude, whatever the instance says

// The settings that shaders read.
SHARED_STRUCT(Rules) {
    uint flags;
    uint static_threshold;
    uint max_page_age;
    int wind_level_bias;
    vec3 detail_radius; // static, dynamic, dynamic Nanite
    uint large_job_pages;
    uint deferred_budget;
    uint mip_mode;
    float sun_dilation; // texels
    float local_dilation;
    float max_dof_factor;
    float first_person_factor;
    uint max_bias;   // in 1/256; 0 turns dynamic resolution off
    uint load_limit; // this and the rates are in 1/65536
    uint raise_rate;
    uint lower_rate;
    uint calm_frames;
    int first_sun_level;
};

// What culling and rasterizing draw into: the cameras' samples or a page pool.
SHARED_STRUCT(Target) {
    ControlArray control;
    MapArray maps;
    LevelArray levels;
    WordArray tables;
    PageArray pages;
    WordArray dynamic_layer; // a camera's (payload, depth) samples
    WordArray static_layer;
    WordArray hzb;
    WordArray bin_counts;
    WordArray bins;
    WordArray queue_items[QUEUE_COUNT];
    uint queue_capacity[QUEUE_COUNT];
    uint queue_row_shift[QUEUE_COUNT]; // log2 of the items in one row of the consumer's groups
    uint map_count;
    uint slot_count;
    // Every route gives the same depths, so these are free to follow the device.
    uint small_samples; // a thread draws a triangle whose box has at most this many
    uint tiled_samples; // tiles draw a triangle that covers about this many in each
};

// What keeps a pool's pages from one frame to the next.
SHARED_STRUCT(Paging) {
    FeedbackArray feedback;
    WordArray lists;
    QuadArray page_keys;
    QuadArray request_keys;
    WordArray map_moves; // from last frame's index to this frame's, or NONE if its pages are dropped
    TableJobArray table_jobs;
    InvalidationArray invalidations;
    WordArray cached_maps;
    uint table_job_count;
    uint invalidation_count;
    uint cached_map_count;
    uint previous_slot_count;
};

// A grid of camera samples. Positions are relative to the camera.
SHARED_STRUCT(Receivers) {
    DeviceAddress samples;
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

// One view's clipmap.
SHARED_STRUCT(Sun) {
    vec3 axes[3];       // u, v and the light's direction
    float level_factor; // the level is floor(log2(distance * level_factor)), before dynamic biases
    ivec2 camera_cell;  // along u and v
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

SHARED_STRUCT(Uniforms) {
    World world;
    Target target;
    Paging paging;
    Rules rules;
    WordArray halt; // set when a queue is full; passes then do nothing until the host has grown it
    LocalLightArray local_lights;
    uint local_light_count;
    uint local_flags; // MAP_RECEIVER_MASK
    Receivers receivers;
    Sun sun;
    Shading shading;
    Audit audit;
    Policing policing;
    Noting noting;
    Sharing sharing;
};

// Push constants.
SHARED_STRUCT(PassArguments) {
    uint post;  // 1 in the late pass
    uint first; // item of this dispatch, when one cannot hold them all
    uint index; // this and the address are whatever else the pass names
    uint seed;
    DeviceAddress address;
};

#endif
