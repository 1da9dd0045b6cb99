// From the settings to a policy's kernel.
#pragma once

#include "features/policy/code.h"
#include "gpu/kernel.h"

// Users' files, each read once for a whole replay. Zeroed, it is empty.
typedef struct {
    struct LoadedPolicy *files;
    char **warnings; // those already given
    bool silent;
} PolicyLibrary;

void policy_library_free(PolicyLibrary *library);

typedef struct {
    Spirv code; // with its parameters set; empty for the engine's own policy
    bool has_overall_state, remembers, foresees, needs_drawing;
} PolicyKernel;

// Loads the policy that the settings name, and checks its parameters. Without `gpu` it only checks.
bool policy_choose(PolicyKernel *kernel, PolicyLibrary *library, PolicyKind kind, const Settings *settings, Gpu *gpu,
                   Error *error);
