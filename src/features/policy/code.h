// A cache policy's kernel, and what its SPIR-V says about it.
#pragma once

#include "settings/settings.h"
#include "spirv/spirv.h"

// The first two judge pages, and the others shadows (ShadowKey in vsm/lights.h).
typedef enum { POLICY_EVICTION, POLICY_INVALIDATION, POLICY_LIGHT, POLICY_RESOLUTION, POLICY_KINDS } PolicyKind;
#define PAGE_POLICY_KINDS POLICY_LIGHT

typedef struct {
    SettingId setting;
    const char *function; // that such a policy must define, as a message puts it
} PolicyKindInfo;

extern const PolicyKindInfo policy_kinds[POLICY_KINDS];

typedef struct {
    PolicyKind kind;
    const char *name;
    Spirv code;
    const char *source; // its first line says what it does
} ShippedPolicy;

const ShippedPolicy *policies_shipped(size_t *count);
// NULL if there is none; case is ignored.
const ShippedPolicy *policy_find_shipped(PolicyKind kind, const char *name);

static inline SettingId policy_setting(PolicyKind kind) {
    return policy_kinds[kind].setting;
}

typedef enum { PARAMETER_BOOL, PARAMETER_INT, PARAMETER_UINT, PARAMETER_FLOAT } ParameterType;

typedef struct {
    const char *name; // points into the code
    ParameterType type;
    double initial;
    size_t word;     // where its instruction starts
    uint32_t number; // of its specialization constant
} DeclaredParameter;

// What must be kept and measured for a policy.
typedef struct {
    bool overall_state, memories, future;
    bool drawing; // it reads a fact that invalidation or drawing decides
    bool pixels, dynamic_cost;
} PolicyNeeds;

typedef struct {
    bool judges[POLICY_KINDS]; // it has that kind's function
    bool sets_global_bias;
    bool needs_extensions;                               // such as doubles, which not every device has
    DeclaredParameter parameters[MAX_POLICY_PARAMETERS]; // in the order of their lines
    size_t parameter_count;                              // may pass the array's length
} PolicyTraits;

// The module must be well formed.
PolicyTraits policy_traits(Spirv code);
PolicyNeeds policy_needs(Spirv code, PolicyKind kind);
// NULL if there is none; case is ignored.
const DeclaredParameter *policy_find_parameter(const PolicyTraits *traits, const char *name);
// Changes the parameter's value in a copy of its code. Fails if its type cannot hold the value.
bool policy_set_parameter(uint32_t *words, const DeclaredParameter *parameter, double value, Error *error);
// The line of the first inexact instruction in a module with debug information; 0 if there is none.
uint32_t policy_inexact_line(Spirv code);
