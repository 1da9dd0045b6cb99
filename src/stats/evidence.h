// Who invalidated which page in one frame, and who drew how much.
#pragma once

#include "base/maths.h"
#include "common/attribution.h"

#include <stddef.h>

// Changes of the scene take effect in their own frame, and the dirty flags from drawing in the next.
enum { BY_CHANGE, BY_DRAWING, INVALIDATOR_KINDS };

typedef struct {
    uint32_t light; // index in Scene.lights
    bool perspective;
    Affine to_world; // see map_to_world()
} MapEvidence;

typedef struct Evidence {
    const Invalidator *invalidators[INVALIDATOR_KINDS];
    size_t invalidator_counts[INVALIDATOR_KINDS];
    const DrawWork *draws;
    size_t draw_count;
    const PageWork *pages;           // parallel to the result's
    const uint32_t *cause_triangles; // CAUSE_COUNT of them, in the counters' order
    MapEvidence *maps;               // stb_ds array
} Evidence;

static inline uint64_t work_picoseconds(Work work) {
    return (uint64_t)work.picoseconds.y << 32 | work.picoseconds.x;
}
