// The passes that turn camera samples into page requests (3.4, 3.5).
#pragma once

#include "mark/pixels.h"
#include "vsm/cache.h"
#include "vsm/pass.h"

// Distant lights mark nothing. They have jobs only with Lights.lists_distant, for features.
typedef enum { MARKING_SUN, MARKING_LOCAL, MARKING_DISTANT, MARKING_KINDS } MarkingKind;

// One grid against its view's nth sun, or against the nth batch of its local lights.
typedef struct {
    uint32_t grid;
    MarkingKind kind;
    uint32_t variant; // that its shader needs
} MarkingJob;

// Zeroed, it is empty. The arrays are stb_ds's.
typedef struct {
    MarkingJob *jobs;
    Marking *uniforms; // for each job, those of every configuration
} MarkingPlan;

// After the caches' plans. `grids` and `caches` are stb_ds arrays.
void marking_plan(MarkingPlan *plan, GpuBatch *batch, const Grid *grids, Cache *const *caches);
void marking_plan_free(MarkingPlan *plan);
void marking_add_passes(PassList *list);
