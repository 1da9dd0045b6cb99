// What projection, pictures and verification add to a pass.
#ifndef COMMON_SHADING_H
#define COMMON_SHADING_H

#include "common/pages.h"

// These passes' own bits of specialization constant 0.
#define VARIANT_SUN 0x1000000u
#define VARIANT_RAYS 0x2000000u
#define VARIANT_PCF 0x4000000u
#define VARIANT_PAINT 0x8000000u
#define VARIANT_SPLIT 0x10000000u // the local lights take several passes

// A group of ITEM_THREADS takes a square of pixels.
#define PIXEL_TILE 8u

#define PICTURE_NONE 0u
#define PICTURE_MASK 1u
#define PICTURE_LIT 2u
#define PICTURE_MIP 3u
#define PICTURE_VPAGE 4u
#define PICTURE_CACHE 5u
#define PICTURE_CAUSE 6u
#define PICTURE_OVERDRAW 7u
#define PICTURE_POOL 8u
#define PICTURE_STALE 9u
#define PICTURE_MODES 10u

// The palettes of `cache` and `pool`.
#define SWATCH_CACHED 0u
#define SWATCH_STATIC_ONLY 1u
#define SWATCH_REDRAWN 2u
#define SWATCH_RETAINED 3u
#define SWATCH_FREE 4u

// The rest of a LocalLight.
SHARED_STRUCT(Emitter) {
    vec3 right; // a rect light's half sides
    float radius;
    vec3 up;
    uint first_mip;
};

SHARED_ARRAY(EmitterArray, Emitter, 16);

// One view's pixels against one sun, or against its local lights.
SHARED_STRUCT(Shading) {
    EmitterArray emitters;
    QuadArray sums;       // for each pixel, what its lights have painted
    WordArray image;      // 0xffRRGGBB, or 0 outside the views
    WordArray palette;    // 0xRRGGBB
    WordArray overdraw;   // for each texel of the pool
    WordArray lights_met; // for each pixel, in the passes so far; with VARIANT_SPLIT
    uvec4 viewport;
    uint image_width;
    uint mode;
    uint swatches;
    uint painted_light; // NONE for all
    uint rays;
    uint ray_steps;
    uint trial_rays; // after which a tile without a penumbra stops; 0 for never
    uint pcf_radius;
    uint light_limit;
    float normal_bias;
    float slope_bias;
    float ray_length;
    float max_ray_angle;
    float sun_spread; // the tangent of its angular radius
    int camera_depth; // along the sun's direction
    float camera_depth_offset;
};

// Why a texel is stale. Where several apply the highest is reported.
#define STALE_NONE 0u
#define STALE_DEFERRED 1u
#define STALE_DISTANT_LIGHT 2u
#define STALE_COARSE_PAGE 3u
#define STALE_WIND_START 4u
#define STALE_STREAMED_LOD 5u
#define STALE_DOUBLE_SHADOW 6u
#define STALE_WIND_BOUNDS 7u
#define STALE_RIGID 8u
#define STALE_STATIC 9u
#define STALE_UNEXPLAINED 10u
#define STALE_REASONS 11u

// A blame is a reason above an instance's name, which is an index in the host's table, or 0 if it is not known.
#define BLAME_SHIFT 28u
#define BLAME_NAME 0x0fffffffu

// An instance before or after a change of this frame.
SHARED_STRUCT(Change) {
    uint slot;
    uint before; // as in Invalidation
    uint blame;  // without a reason if the change calls for a redraw
    uint label;  // of the slot from now on: its name, under the reason that its motion is overlooked for
};

// A page has a plane of 8x8 excuses that lasts as long as each layer, and one for this frame alone.
#define REGION_CELLS 64u
#define REGION_CELL_SHIFT 4
#define PLANE_NOW 2u
#define REGION_PLANES 3u

// Staleness that is accepted between two depths. Zeroed, it is empty, and it grows by atomic max.
SHARED_STRUCT(StaleRegion) {
    uint blame;
    uint nearest;
    uint inverted_farthest;
};

SHARED_STRUCT(PageCheck) {
    StaleRegion regions[REGION_PLANES * REGION_CELLS];
    uint differs; // from the fresh page, in this frame
    uint listings;
};

// The invariants that the device checks.
#define BROKEN_LISTS 0u
#define BROKEN_TABLES 1u
#define BROKEN_PYRAMIDS 2u
#define BROKEN_REQUESTS 3u
#define BROKEN_KINDS 4u

SHARED_ARRAY(ChangeArray, Change, 16);
SHARED_ARRAY(PageCheckArray, PageCheck, 4);

SHARED_STRUCT(Audit) {
    // The scratch pool, whose slots are those of the real one.
    WordArray fresh_tables;
    PageArray fresh_pages;
    LevelArray fresh_levels;
    WordArray fresh_layers[2];
    PageCheckArray notes;
    WordArray labels;    // by instance slot
    ChangeArray changes; // those with a reason come first
    WordArray blames;    // for each pixel of the view
    WordArray broken;    // a count for each kind
    uint change_count;
    uint overlooked_count;
    uint instance_count;
    uint padding;
};

#endif
