// What every pass is given. A pass may have uniforms of its own besides.
#ifndef COMMON_UNIFORMS_H
#define COMMON_UNIFORMS_H

#include "common/dispatch.h"
#include "common/halt.h"
#include "common/work.h"
#include "common/world.h"

// Specialization constant 0.
#define VARIANT_CAMERA 0x1u
#define VARIANT_CPU 0x2u            // tuned for a software driver
#define VARIANT_RECONVERGES 0x4u    // a subgroup's threads meet again after a branch
#define VARIANT_MANY 0x8u           // the dispatch serves several configurations
#define VARIANT_QUEUED 0x10u        // and takes its size from a queue
#define VARIANT_WIDE 0x20u          // a group for each item, rather than a thread
#define VARIANT_MERGED 0x40u        // the HZB of both layers
#define VARIANT_RESOLVE 0x80u       // without 64-bit atomics, the camera's second drawing: payloads where the depth won
#define VARIANT_HARDWARE 0x100u     // culls for the hardware rasterizer
#define VARIANT_FATES 0x200u        // candidates keep what became of them
#define VARIANT_TILED 0x400u        // large triangles may go to tiles
#define VARIANT_FROXELS 0x800u      // marks for the corners of the samples' froxels
#define VARIANT_MASKS 0x1000u       // some material is alpha-masked
#define VARIANT_GUESSED 0x4000u     // a queue sizes the dispatch, and the host has only guessed that size
#define VARIANT_SUN_LEVELS 0x8000u  // each level of a sun has a pose and a bias of its own
#define VARIANT_PLAIN_MASKS 0x2000u // see RULE_PLAIN_MASKS
#define VARIANT_FIRST_FREE 0x10000u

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
#define RULE_CHUNK_CULLING 0x4000u
#define RULE_TRUE_BOUNDS 0x8000u  // wind grows bounds by its amplitude, whatever the instance says
#define RULE_ALPHA_MASKS 0x10000u // some material has one
#define RULE_DRAWING 0x20000u     // without it a pool has no depths: pages are mapped, but never invalidated or drawn
#define RULE_NON_NANITE_ROUND 0x40000u
#define RULE_GIVEN_BIAS 0x40000000u // the global bias is Rules.max_bias, whatever the load
#define RULE_PLAIN_MASKS 0x80000u   // every alpha mask has a bit for each texel, and wraps by AlphaMask.kept_bits
// Work that the outputs can do without. No rule of the model depends on what a dynamic layer holds, unless it has an
// HZB.
#define RULE_DYNAMIC_UNREAD 0x100000u // no pass of any frame reads the dynamic layers of cached lights
#define RULE_LEAD_IN 0x200000u        // the frame matters only for what it leaves to later ones
#define RULES_OF_OCCLUSION \
    (RULE_NANITE_HZB | RULE_NON_NANITE_HZB | RULE_INVALIDATE_HZB | RULE_BUILD_HZB | RULE_MERGED_HZB | RULE_POST_PASS | \
     RULE_NON_NANITE_ROUND)

// The settings that shaders read.
SHARED_STRUCT(Rules) {
    uint flags;
    uint static_threshold;
    uint max_page_age;
    int wind_level_bias;
    vec3 detail_radius; // static, dynamic, dynamic Nanite
    uint large_job_pages;
    uint deferred_budget;
    uint invalidation_budget;
    float squared_radius_threshold;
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
    QuadArray uncached_rects; // for each mip view, around the pages that want anything drawn
    WordArray page_tables;    // these two are parts of the table storage, and have its address
    WordArray flag_pyramids;
    PageArray pages;
    WordArray dynamic_layer; // a camera's (payload, depth) samples
    WordArray static_layer;
    WordArray hzb;
    WordArray bin_counts[ROUND_COUNT];
    WordArray bins;
    WordArray queue_items[QUEUE_COUNT];
    uint map_count;
    uint slot_count;
};

// What keeps a pool's pages from one frame to the next.
SHARED_STRUCT(Paging) {
    WordArray table_storage; // the next two are parts of it, and have its address
    WordArray request_bits;
    WordArray receiver_masks;
    QuadArray resident_rects; // for each mip view
    ViewRequestsArray view_requests;
    RequestArray requests; // parallel to QUEUE_REQUESTS
    FeedbackArray feedback;
    WordArray lists;
    QuadArray page_keys;
    QuadArray request_keys;
    // The host's plan for the frame.
    WordArray map_moves; // from last frame's index to this frame's, or NONE if its pages are dropped
    TableJobArray table_clears;
    TableJobArray table_moves;
    InvalidationArray invalidations;
    WordArray cached_maps;
    uint table_clear_count;
    uint table_move_count;
    uint invalidation_count;
    uint cached_map_count;
    uint previous_slot_count;
    uint padding;
};

// One configuration's. Shaders know theirs as `u`.
SHARED_STRUCT(Uniforms) {
    Target target;
    Paging paging;
    Rules rules;
};

#define MAX_MARKED_GRIDS 16u // four views of four layers

// The configurations that do a kind of work themselves. It starts as all of them, and a feature may take some out.
SHARED_STRUCT(ActiveSet) {
    uint members[MAX_CONFIGURATIONS];
    uvec4 dispatches[MAX_MARKED_GRIDS]; // those that start the work; z is the number of members
};

SHARED_ARRAY(ActiveSetArray, ActiveSet, 16);

// What the configurations have in common. Shaders know it as `frame`.
SHARED_STRUCT(FrameUniforms) {
    World world;
    WordArray halt;             // this stream's halt word, then that of the stream that it waits for
    WordArray queue_dispatches; // for each queue, its consumer's indirect dispatch and a word of padding
    WordArray queue_rows;       // for each queue, MAX_GROUPS entries as in PassArguments.configurations
    ActiveSetArray active_marking;
    ActiveSetArray active_drawing;
    uint queue_capacity[QUEUE_COUNT];  // of each configuration
    uint queue_row_shift[QUEUE_COUNT]; // log2 of the items in one row of the consumer's groups
    // Every route gives the same depths, so these are free to follow the device.
    uint small_samples; // a thread draws a triangle whose box has at most this many
    uint tiled_samples; // tiles draw a triangle that covers about this many in each
};

#endif
