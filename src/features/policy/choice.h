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
    PolicyNeeds needs;
    bool sets_global_bias;
} PolicyKernel;

// Loads the policy that the settings name, and checks its parameters. Without `gpu` it only checks.
bool policy_choose(PolicyKernel *kernel, PolicyLibrary *library, PolicyKind kind, const Settings *settings, Gpu *gpu,
                   Error *error);
// Whether the light or the resolution policy does. One that cannot be loaded does not.
bool policies_read_costs(PolicyLibrary *library, const Settings *settings);
// Whether a policy on pages asks for the future.
bool policies_foresee(PolicyLibrary *library, const Settings *settings);
// Fails if one policy asks for the future and another makes that depend on what the cache holds.
bool policies_check_future(PolicyLibrary *library, const Settings *settings, Error *error);
