// Plans how one configuration's shadow maps are held against the truth.
#pragma once

#include "features/error/truth_plan.h"
#include "vsm/frame.h"

// One dispatch: a view's pairs with one sun, or with its local lights.
typedef struct {
    uint32_t view; // index in TruthPlan.views
    uint32_t variant;
    Comparison uniforms; // without the buffers of the truth and of the cameras
} ComparisonJob;

// Replaces the stb_ds array's contents. Every configuration gets the same number of jobs.
void comparisons_plan(ComparisonJob **jobs, const TruthPlan *truth, const Frame *frame, size_t configuration,
                      const Scene *scene);
