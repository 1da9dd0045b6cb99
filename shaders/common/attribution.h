// What attribution records on the device: who invalidated which page, and who drew how much.
#ifndef COMMON_ATTRIBUTION_H
#define COMMON_ATTRIBUTION_H

#include "common/work.h"

#define INVALIDATOR_SLOT_SHIFT 12u
#define CAUSE_COUNT 14u

// An instance invalidated a physical page. These come in any order, and may repeat.
SHARED_STRUCT(Invalidator) {
    uint instance; // with INSTANCE_BEFORE for its old place
    uint page;     // slot << INVALIDATOR_SLOT_SHIFT | dirty flags
};

// What one Draw sent to the rasterizer.
SHARED_STRUCT(DrawWork) {
    uint instance;
    uint mip_view;
    uint triangles;
    uint large_jobs;
};

SHARED_ARRAY(InvalidatorArray, Invalidator, 8);
SHARED_ARRAY(DrawWorkArray, DrawWork, 16);

SHARED_STRUCT(AttributionUniforms) {
    DrawWorkArray draw_work;   // parallel to QUEUE_DRAWS
    WordArray cause_triangles; // CAUSE_COUNT sums
};

#endif
