// One configuration's eviction and invalidation policies: their kernels, their state and their passes. The engine's
// own policies are what the allocator does unaided, so with them there are no passes.
#pragma once

#include "features/policy/code.h"
#include "features/policy/future.h"
#include "scene/scene.h"
#include "vsm/pass.h"

// Users' files, each read once for a whole replay. Zeroed, it is empty.
typedef struct {
    struct LoadedPolicy *files;
    char **warnings; // those already given
    bool silent;
} PolicyLibrary;

void policy_library_free(PolicyLibrary *library);

typedef struct {
    Spirv code; // with its parameters set; empty for the engine's own policy
    bool has_overall_state, remembers, foresees;
} PolicyKernel;

// Loads the policy that the settings name, and checks its parameters. Without `gpu` it only checks.
bool policy_choose(PolicyKernel *kernel, PolicyLibrary *library, PolicyKind kind, const Settings *settings, Gpu *gpu,
                   Error *error);

// Zeroed, it has the engine's policies.
typedef struct {
    PolicyKernel kernels[POLICY_KINDS];
    GpuBuffer slots, states[POLICY_KINDS], memories[POLICY_KINDS], overall[POLICY_KINDS];
    Future *future; // NULL until a kernel foresees
} Policies;

// Their part in one frame in flight.
typedef struct {
    const Policies *policies;
    PolicyKernel kernels[POLICY_KINDS];
    PolicyUniforms uniforms; // without buffers
} PolicyFrame;

void policies_free(Policies *policies, Gpu *gpu);
// Follows the rest of the pass's plan. `tables` are the cache's page tables.
PolicyFrame policies_plan(Policies *policies, Pass *pass, const GpuBuffer *tables, const Scene *scene, uint32_t tick,
                          bool restart);

// The steps of a frame, in order. Only policy_describe_pages() may share a step with a pass that can halt.
void policy_start_frame(const PolicyFrame *frame, const Pass *pass);
void policy_describe_pages(const PolicyFrame *frame, const Pass *pass);
void policy_judge_pages(const PolicyFrame *frame, const Pass *pass);
void policy_note_allocation(const PolicyFrame *frame, const Pass *pass);
void policy_measure_costs(const PolicyFrame *frame, const Pass *pass);
void policy_call_hooks(const PolicyFrame *frame, const Pass *pass);
