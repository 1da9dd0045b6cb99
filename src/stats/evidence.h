// Who invalidated which page in one frame, and who drew how much.
#pragma once

#include "common/attribution.h"

#include <stddef.h>

// Changes of the scene take effect in their own frame, and the dirty flags from drawing in the next.
enum { BY_CHANGE, BY_DRAWING, INVALIDATOR_KINDS };

typedef struct Evidence {
    const Invalidator *invalidators[INVALIDATOR_KINDS];
    size_t invalidator_counts[INVALIDATOR_KINDS];
    const DrawWork *work;
    size_t work_count;
    const uint32_t *cause_triangles; // CAUSE_COUNT of them, in the counters' order
    const char **map_lights;         // stb_ds array: the id of each map's light
} Evidence;
