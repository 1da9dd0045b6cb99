// Each configuration's eviction and invalidation policies: their kernels, their state and their passes. The engine's
// own policies are what the allocator does unaided, so with them nothing is dispatched.
#pragma once

#include "features/policy/choice.h"
#include "features/policy/coverage.h"
#include "features/policy/future.h"
#include "vsm/feature.h"

// One configuration's. Zeroed, it has the engine's policies.
typedef struct {
    PolicyKernel kernels[PAGE_POLICY_KINDS]; // for the frames that are planned from now on
    Future *future;                          // owned; NULL until a kernel foresees
    GpuBuffer facts, states[PAGE_POLICY_KINDS], memories[PAGE_POLICY_KINDS], overall[PAGE_POLICY_KINDS];
} Policies;

// Their part in one frame in flight.
typedef struct {
    PolicyKernel kernels[PAGE_POLICY_KINDS];
    FactUniforms facts; // these two are without the buffers that outlive a frame
    PolicyUniforms uniforms;
} PolicyFrame;

typedef struct {
    Feature feature;
    Gpu *gpu;
    Policies configurations[MAX_CONFIGURATIONS];
    PolicyFrame frames[FRAMES_IN_FLIGHT][MAX_CONFIGURATIONS];
    Coverage coverage;
    Resource facts, state;
    uint32_t fact_uniforms, policy_uniforms[PAGE_POLICY_KINDS]; // handles, of the frame being recorded
} PolicyFeature;

PolicyFeature *policy_feature_create(Gpu *gpu);
