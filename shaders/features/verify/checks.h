// What verification keeps on the device. A *fresh* page is drawn from nothing in this frame. A *blame* is a reason for
// staleness and an instance (common/staleness.h). A *suspect* is an instance, or a change of one, that may be blamed.
#ifndef FEATURES_VERIFY_CHECKS_H
#define FEATURES_VERIFY_CHECKS_H

#include "features/project/shading.h"

// An instance before or after a change of this frame.
SHARED_STRUCT(Change) {
    uint handle;
    uint before;      // as in Invalidation
    uint blame;       // without a reason if the change calls for a redraw
    uint label;       // of the handle from now on: its name, under the reason that its motion is overlooked for
    uint invalidates; // 1 if it calls for a redraw of both places
};

// In VerifyUniforms.lod_changes, above an instance's handle.
#define LOD_CHANGE_OF_RANGE 0x80000000u
#define LOD_CHANGE_REVEALS 0x40000000u

// A page has three planes of 8x8 stale regions. Planes LAYER_DYNAMIC and LAYER_STATIC last until that layer is redrawn,
// and PLANE_NOW for one frame.
#define REGION_SIDE_SHIFT 3
#define REGION_SIDE (1u << REGION_SIDE_SHIFT)
#define REGION_CELLS (REGION_SIDE * REGION_SIDE)
#define REGION_CELL_SHIFT (PAGE_SHIFT - REGION_SIDE_SHIFT)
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
    uint differs;  // from the fresh page, in this frame
    uint listings; // how many of the pool's lists hold it
};

// The invariants that the device checks.
#define BROKEN_LISTS 0u
#define BROKEN_TABLES 1u
#define BROKEN_PYRAMIDS 2u
#define BROKEN_REQUESTS 3u
#define BROKEN_KINDS 4u

SHARED_ARRAY(ChangeArray, Change, 4);
SHARED_ARRAY(PageCheckArray, PageCheck, 4);

SHARED_STRUCT(VerifyUniforms) {
    LitPixels pixels; // these two are for judge.comp, and as projection has them
    Shading shading;
    // The scratch pool, whose slots are those of the real one.
    WordArray fresh_page_tables;
    WordArray fresh_flag_pyramids;
    PageArray fresh_pages;
    QuadArray fresh_uncached_rects;
    WordArray fresh_dynamic_layer;
    WordArray fresh_static_layer;
    PageCheckArray checks;
    WordArray labels;      // by instance handle
    WordArray choices;     // likewise: last frame's choice by distance, or NONE if no page should hold an earlier one
    WordArray lod_changes; // a count, and then the casters whose choice changed in this frame
    ChangeArray changes;   // those with a reason come first
    WordArray broken;      // a count for each kind
    uint change_count;
    uint overlooked_count;
    uint instance_count;
    uint most_lod_changes;
};

#endif
