// The passes that count pixels for policies, by map or by page. They go over marking's jobs once more.
#pragma once

#include "features/policy/measures.h"
#include "vsm/frame.h"

// Zeroed, it counts nothing.
typedef struct {
    uint32_t sample_pixels[FRAMES_IN_FLIGHT][MAX_CONFIGURATIONS]; // 0 where nothing is counted
    MeasureUniforms sums[MAX_CONFIGURATIONS];                     // the owner sets these when it binds a frame
} Coverage;

// For each frame and configuration, from Feature.direct_lights.
void coverage_want(Coverage *coverage, Frame *frame, size_t configuration, bool wanted);
// `variant` is 0 or VARIANT_BY_PAGE, which must come after allocation. The passes add to `sums`.
void coverage_add_passes(Coverage *coverage, PassList *list, uint32_t variant, Resource sums);
