// Totals over the frames of a trace.
#pragma once

#include "scene/scene.h"

// Zero it, and set `bounds` to BOX_EMPTY. Over a trace, the counts are the most that any one frame has.
typedef struct {
    uint64_t triangles; // summed over instances
    uint64_t instances, meshes, lights, cameras;
    Box bounds; // of the vertices at rest, wherever any frame puts them

    uint64_t frames;
    int64_t first_frame;
    double first_time, last_time;

    uint64_t living_triangles, living_instances;
    uint32_t *handle_triangles;
} TraceTotals;

// Call it for every frame, in order.
void trace_totals_add_frame(TraceTotals *totals, const Scene *scene);
void trace_totals_free(TraceTotals *totals);
