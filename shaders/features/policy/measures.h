// What the pipeline measures for policies.
#ifndef FEATURES_POLICY_MEASURES_H
#define FEATURES_POLICY_MEASURES_H

#include "common/uniforms.h"
#include "features/policy/facts.h"
#include "mark/pixels.h"

// These passes' own bits of specialization constant 0.
#define VARIANT_COUNTS_SUN (VARIANT_FIRST_FREE << 0) // rather than local lights
#define VARIANT_BY_PAGE (VARIANT_FIRST_FREE << 1)    // rather than by map

// A group of ITEM_THREADS counts a square of samples.
#define COUNTED_TILE 8u

// One map's, in one frame.
SHARED_STRUCT(MapMeasures) {
    uint pixels;
    uint triangles;
    uint drawn_pages;
};

SHARED_ARRAY(MapMeasuresArray, MapMeasures, 4);

SHARED_STRUCT(MeasureUniforms) {
    MapMeasuresArray measures;
    SlotFactsArray facts; // instead, with VARIANT_BY_PAGE
};

SHARED_STRUCT(PixelCounting) {
    LitPixels pixels;
    MeasureUniforms sums;
    uint sample_pixels; // that a sample stands for
    uint padding;
};

#endif
