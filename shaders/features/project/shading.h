// The uniforms of projection and of pictures.
#ifndef FEATURES_PROJECT_SHADING_H
#define FEATURES_PROJECT_SHADING_H

#include "common/staleness.h"
#include "common/uniforms.h"
#include "mark/pixels.h"

// These passes' own bits of specialization constant 0.
#define VARIANT_SUN (VARIANT_FIRST_FREE << 0)
#define VARIANT_RAYS (VARIANT_FIRST_FREE << 1)
#define VARIANT_PCF (VARIANT_FIRST_FREE << 2)
#define VARIANT_PAINT (VARIANT_FIRST_FREE << 3)
#define VARIANT_SPLIT (VARIANT_FIRST_FREE << 4)      // the local lights take several passes
#define VARIANT_UNSHADOWED (VARIANT_FIRST_FREE << 5) // the lights have no maps, and are only painted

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
#define PICTURE_ERROR 10u
#define PICTURE_MODES 11u
#define PICTURE_SHOWS_LIGHT(mode) ((mode) == PICTURE_LIT || (mode) == PICTURE_STALE || (mode) == PICTURE_ERROR)

// The palettes of `cache` and `pool`.
#define SWATCH_CACHED 0u
#define SWATCH_STATIC_ONLY 1u
#define SWATCH_REDRAWN 2u
#define SWATCH_RETAINED 3u
#define SWATCH_FREE 4u

// The bits of Shading.errors. Less 1, they are the palette of `error`.
#define ERROR_LEAK 1u
#define ERROR_FALSE_SHADOW 2u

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
    WordArray blames;     // for each pixel, with verification
    WordArray errors;     // for each pixel of the viewport, whatever r.ScreenPercentage is; with PICTURE_ERROR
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

SHARED_STRUCT(ProjectionUniforms) {
    LitPixels pixels;
    Shading shading;
};

#endif
