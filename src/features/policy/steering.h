// Each configuration's light and resolution policies. The host plans the lights' maps, so these cannot be passes of a
// frame: the host waits for the frames in flight, runs their kernels in a batch of its own, and turns the decisions
// into orders for vsm/lights.c. So they see all of the previous frame, and no restart repeats them. With the engine's
// own policies nothing is run or waited for.
#pragma once

#include "features/policy/choice.h"
#include "features/policy/coverage.h"
#include "features/policy/shadows.h"
#include "vsm/feature.h"

// A configuration's part in one frame in flight.
typedef struct {
    bool measured;
    ShadowLoad *loads; // stb_ds array
    size_t map_count;
    GpuPlace measures;
    const MapMeasures *read_measures;
    const ViewRequests *read_requests;
} SteeredFrame;

// One configuration's. Zeroed, it has the engine's policies. The arrays by kind start at POLICY_LIGHT.
typedef struct {
    PolicyKernel kernels[SHADOW_POLICY_KINDS]; // for the frames that are planned from now on
    GpuBuffer overall[SHADOW_POLICY_KINDS];
    TrackedShadow *shadows; // stb_ds array, of the frame that is planned last
    uint32_t global_bias;   // in that frame, in 1/256, if its policy sets one
    SteeredFrame frames[FRAMES_IN_FLIGHT];
    // Of the frame that was delivered last.
    ShadowLoad *loads; // stb_ds array
    uint32_t requested, cost;
} Steered;

typedef struct {
    Feature feature;
    Gpu *gpu;
    GpuBatch *batch; // NULL until it is needed
    bool has_costs;  // the pipeline counts work.cost
    bool rehearsed;  // the current kernels are built
    Steered configurations[MAX_CONFIGURATIONS];
    Coverage coverage;
    bool counts_costs[FRAMES_IN_FLIGHT];
    Resource measures;
    uint32_t uniforms; // the handle, in the frame being recorded
} Steering;

// With `needs_costs` the pipeline counts work.cost, whether or not it is wanted otherwise.
Steering *steering_create(Gpu *gpu, bool needs_costs);

// Loads the policies that the settings name, for the frames from now on.
bool steering_choose(Steering *steering, size_t configuration, PolicyLibrary *library, const Settings *settings,
                     Error *error);
