// What the passes that measure the shadows' error have in common.
#ifndef FEATURES_ERROR_TRUTH_H
#define FEATURES_ERROR_TRUTH_H

#include "features/error/bvh.h"
#include "features/project/shading.h"

// Rays part ways at once, and a group lasts as long as its longest. So groups are small on every device.
#define RAY_THREADS 8u
#define RAY_TILE_WIDTH 4u

// What one pixel sees of the full-detail scene. Later replays take it over, so no setting may have a say in it.
SHARED_STRUCT(TruePoint) {
    vec3 position; // relative to the camera
    float depth;   // as a camera sample's
    vec3 lift;     // the normal on the camera's side, just long enough to clear the surface
    uint packed;   // the flags below, above its instance's handle. 0 if no shadow can fall on it.
};

#define POINT_SURFACE_SHIFT 29u
#define POINT_FOUND 0x10000000u
#define POINT_LAST_ROW 0x8000000u // of squares, which may be cut short
#define POINT_LAST_COLUMN 0x4000000u
#define POINT_HANDLE 0x3ffffffu

// A point and a light that it faces.
SHARED_STRUCT(TruePair) {
    uint point;
    uint packed; // these two, above the light's index in Truth.lights
};

#define PAIR_VIEW_SHIFT 16u // 2 bits
#define PAIR_SHADOWED 0x80000000u
#define PAIR_UNKNOWN NONE // in place of all that, if the ray ran out of steps

SHARED_STRUCT(Eye) {
    ivec3 cell;
    vec3 offset;
};

SHARED_ARRAY(TruePointArray, TruePoint, 16);
SHARED_ARRAY(TruePairArray, TruePair, 8);

// A view is cut into squares of `stride` pixels, and one pixel of each is traced.
SHARED_STRUCT(SampleGrid) {
    uvec2 size; // in squares
    uint stride;
    uint first_point;
};

// The own uniforms of the passes that find the truth.
SHARED_STRUCT(Truth) {
    LitPixels pixels; // one view at the trace's resolution, and some of its lights
    RayWorld world;
    TruePointArray points;
    LocalLightArray lights; // those of each view in turn. A sun is a point light that is very far away.
    Eye eyes[4];
    SampleGrid grid;
    uint view;
    uint first_light; // the index in `lights` of the first in `pixels`
};

// The own uniforms of the pass that holds one configuration against the truth.
SHARED_STRUCT(Comparison) {
    // Its receivers are those that marking reads. Its local lights are parallel to Truth.lights, and one without maps
    // has NONE as its first.
    LitPixels pixels;
    Shading shading;
    TruePointArray points;
    TruePairArray true_pairs;
    WordArray true_pair_count;
    uvec2 last_square; // its size in pixels
    uint stride;       // as in SampleGrid
    uint first_light;  // the dispatch takes the pairs of these
    uint light_count;
    uint first_point; // of the view
};

#endif
