// What attribution records on the device: who invalidated which page, and what each draw and each page cost.
#ifndef COMMON_ATTRIBUTION_H
#define COMMON_ATTRIBUTION_H

#include "common/cost.h"
#include "common/work.h"

#define INVALIDATOR_SLOT_SHIFT 12u
#define CAUSE_COUNT 14u

// A macro, since the counters are declared elsewhere.
#define IS_CAUSED_BY_INSTANCES(cause) \
    ((cause) >= COUNTER_CAUSES_SCENE_UPDATE && (cause) <= COUNTER_CAUSES_WPO && (cause) != COUNTER_CAUSES_REQUEST_FLAGS)

// An instance invalidated a physical page, or with DIRTY_DYNAMIC was drawn into a dynamic layer that a receiver mask
// may redraw. These come in any order, and may repeat.
SHARED_STRUCT(Invalidator) {
    uint instance; // with INSTANCE_BEFORE for its old place
    uint page;     // slot << INVALIDATOR_SLOT_SHIFT | dirty flags
};

// No alpha test is made a second time, so the cost lacks the masked texels that passed.
SHARED_STRUCT(Work) {
    uvec2 picoseconds; // low and high
    uint masked_texels;
};

#define WORK_DEFORMING 0x1u // it invalidates the pages that it is drawn on, as does the next
#define WORK_SWAYING 0x2u
#define WORK_LARGE_JOB 0x4u

// What one Draw sent to the rasterizer. Its work on static layers that instances invalidated is only in PageWork.
SHARED_STRUCT(DrawWork) {
    Work on_invalidated; // dynamic layers that instances invalidated
    Work on_masked;      // those that only a receiver mask redraws
    Work on_others;      // pages that were redrawn for any other cause
    uint instance;
    uint mip_view;
    uint flags;
    uint triangles;
    uint masked_triangles;
    uint masked_texels;
    uint padding;
};

// A page is cut into this many squares each way, and has a spot in each: the sampled texel that is nearest the light.
#define SPOT_SIDE 4u
#define SPOT_COUNT 16u
#define SPOT_DYNAMIC 0x80000000u // above its depth: the static layer was kept, and a dynamic caster is there
#define SPOT_STRIDE (PAGE_SIZE / SPOT_SIDE / SPOT_SIDE)

// What was drawn into one requested page.
SHARED_STRUCT(PageWork) {
    Work layers[2];
    uint mip_view;
    uint page; // within the window, as x | y << 8
    // A depth, whose low bits are replaced with the number of the sample in its square. 0 where nothing is drawn.
    uint spots[SPOT_COUNT];
};

SHARED_ARRAY(InvalidatorArray, Invalidator, 8);
SHARED_ARRAY(DrawWorkArray, DrawWork, 16);
SHARED_ARRAY(PageWorkArray, PageWork, 16);

SHARED_STRUCT(AttributionUniforms) {
    DrawWorkArray draw_work;   // parallel to QUEUE_DRAWS
    PageWorkArray page_work;   // parallel to QUEUE_REQUESTS
    WordArray cause_triangles; // CAUSE_COUNT sums
};

// The texel of sample `sample_index` in square `spot`, along x with a shift of 0 and along y with one of 2.
SHARED_FUNCTION uint spot_texel(uint spot, uint sample_index, uint shift) {
    return (((spot >> shift) & 3u) * SPOT_SIDE + ((sample_index >> shift) & 3u)) * SPOT_STRIDE + SPOT_STRIDE / 2u;
}

#endif
