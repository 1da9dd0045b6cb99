#include "features/policy/code.h"

#include "base/memory.h"
#include "base/text.h"
#include "features/policy/phases.h"
#include "spirv/members.h"
#include "spirv/words.h"
#include "vsm/units.h"

#include <string.h>

// Defines `shipped`.
#include "policy/shipped.inc"

const PolicyKindInfo policy_kinds[POLICY_KINDS] = {
    [POLICY_EVICTION] = {SETTING_SIM_POLICY, "`uint rank(Page page)`"},
    [POLICY_INVALIDATION] = {SETTING_SIM_INVALIDATION_POLICY, "`uint schedule(Page page)`"},
    [POLICY_LIGHT] = {SETTING_SIM_LIGHT_POLICY, "`uint pose(Shadow shadow)`"},
    [POLICY_RESOLUTION] = {SETTING_SIM_RESOLUTION_POLICY, "`float bias(Shadow shadow)` or `float global_bias()`"},
};

const ShippedPolicy *policies_shipped(size_t *count) {
    *count = COUNT_OF(shipped);
    return shipped;
}

const ShippedPolicy *policy_find_shipped(PolicyKind kind, const char *name) {
    for (size_t i = 0; i < COUNT_OF(shipped); i++)
        if (shipped[i].kind == kind && strcasecmp(shipped[i].name, name) == 0)
            return &shipped[i];
    return NULL;
}

// The first instruction of this kind whose first operand is `id`, or NULL.
static const uint32_t *find(Spirv code, uint32_t wanted, uint32_t id) {
    EACH_INSTRUCTION (at, code) {
        if (opcode(code.words[at]) == wanted && code.words[at + 1] == id)
            return &code.words[at];
    }
    return NULL;
}

// The compiler names only the functions that are called, as "name(type;type;".
static bool calls(Spirv code, const char *start, const char *end) {
    EACH_INSTRUCTION (at, code) {
        if (opcode(code.words[at]) != SpvOpName)
            continue;
        const char *name = (const char *)&code.words[at + 2];
        if (text_starts_with(name, start) && text_ends_with(name, end))
            return true;
    }
    return false;
}

// The policy's own overloads end with a uint (see interface.glsl).
static bool defines(Spirv code, const char *function) {
    return calls(code, function, "u1;");
}

static DeclaredParameter parameter_at(Spirv code, size_t at, const uint32_t *name) {
    const uint32_t *constant = &code.words[at];
    DeclaredParameter parameter = {(const char *)&name[2], PARAMETER_BOOL, opcode(*constant) == SpvOpSpecConstantTrue,
                                   .word = at};
    if (opcode(*constant) != SpvOpSpecConstant)
        return parameter;
    const uint32_t *integer = find(code, SpvOpTypeInt, constant[1]);
    float real;
    memcpy(&real, &constant[3], sizeof real);
    parameter.type = !integer ? PARAMETER_FLOAT : integer[3] ? PARAMETER_INT : PARAMETER_UINT;
    parameter.initial = !integer ? (double)real : integer[3] ? (double)(int32_t)constant[3] : (double)constant[3];
    return parameter;
}

static void read_constant(PolicyTraits *traits, Spirv code, size_t at) {
    const uint32_t *number = find(code, SpvOpDecorate, code.words[at + 2]);
    const uint32_t *name = find(code, SpvOpName, code.words[at + 2]);
    if (!number || !name || number[2] != SpvDecorationSpecId || number[3] < POLICY_FIRST_PARAMETER)
        return;
    size_t place = traits->parameter_count++;
    if (place >= MAX_POLICY_PARAMETERS)
        return;
    // The compiler lists them by first use, and their numbers follow their lines.
    for (; place > 0 && traits->parameters[place - 1].number > number[3]; place--)
        traits->parameters[place] = traits->parameters[place - 1];
    traits->parameters[place] = parameter_at(code, at, name);
    traits->parameters[place].number = number[3];
}

PolicyNeeds policy_needs(Spirv code, PolicyKind kind) {
    // A policy on pages may have a struct Shadow of its own.
    const char *type = kind < PAGE_POLICY_KINDS ? "Page" : "Shadow";
    static const char *const drawn_facts[][2] = {{"Page", "cost"},
                                                 {"Page", "dynamic_cost"},
                                                 {"Page", "waited"},
                                                 {"Page", "static_invalid"},
                                                 {"Page", "dynamic_invalid"},
                                                 {"Shadow", "cost"},
                                                 {"Shadow", "triangle_cost"},
                                                 {"Shadow", "full_cost"}};
    PolicyNeeds needs = {.overall_state = defines(code, "policy_on_frame(") || calls(code, "overall(", ""),
                         .memories = defines(code, "policy_on_evict("),
                         .future = kind < PAGE_POLICY_KINDS && calls(code, "next_use(", ""),
                         .drawing = spirv_uses_member(code, "Frame", "cost"),
                         .pixels = spirv_uses_member(code, type, "pixels"),
                         .dynamic_cost = spirv_uses_member(code, type, "dynamic_cost")};
    for (size_t i = 0; i < COUNT_OF(drawn_facts); i++)
        needs.drawing |= strcmp(drawn_facts[i][0], type) == 0 && spirv_uses_member(code, type, drawn_facts[i][1]);
    return needs;
}

PolicyTraits policy_traits(Spirv code) {
    bool sets_global_bias = defines(code, "policy_global_bias(");
    PolicyTraits traits = {.judges = {defines(code, "policy_rank("), defines(code, "policy_schedule("),
                                      defines(code, "policy_pose("), defines(code, "policy_bias(") || sets_global_bias},
                           .sets_global_bias = sets_global_bias};
    EACH_INSTRUCTION (at, code) {
        const uint32_t *instruction = &code.words[at];
        if (opcode(*instruction) >= SpvOpSpecConstantTrue && opcode(*instruction) <= SpvOpSpecConstant)
            read_constant(&traits, code, at);
        if (opcode(*instruction) == SpvOpCapability)
            traits.needs_extensions |=
                instruction[1] != SpvCapabilityShader && instruction[1] != SpvCapabilityPhysicalStorageBufferAddresses;
    }
    return traits;
}

const DeclaredParameter *policy_find_parameter(const PolicyTraits *traits, const char *name) {
    for (size_t i = 0; i < traits->parameter_count; i++)
        if (strcasecmp(traits->parameters[i].name, name) == 0)
            return &traits->parameters[i];
    return NULL;
}

bool policy_set_parameter(uint32_t *words, const DeclaredParameter *parameter, double value, Error *error) {
    static const double ranges[][2] = {[PARAMETER_BOOL] = {0, 1},
                                       [PARAMETER_INT] = {INT32_MIN, INT32_MAX},
                                       [PARAMETER_UINT] = {0, UINT32_MAX},
                                       [PARAMETER_FLOAT] = {-1e30, 1e30}};
    const double *range = ranges[parameter->type];
    bool whole = parameter->type != PARAMETER_FLOAT;
    if (value < range[0] || value > range[1] || (whole && value != floor(value)))
        return fail_input(error, "%s takes a %snumber from %s to %s, not %s", parameter->name, whole ? "whole " : "",
                          number_text(range[0]).text, number_text(range[1]).text, number_text(value).text);
    uint32_t *constant = &words[parameter->word];
    if (parameter->type == PARAMETER_BOOL)
        *constant = first_word(value != 0 ? SpvOpSpecConstantTrue : SpvOpSpecConstantFalse, 3);
    else if (whole)
        constant[3] = (uint32_t)(int64_t)value;
    else
        memcpy(&constant[3], &(float){device_float(value)}, sizeof(float));
    return true;
}

uint32_t policy_inexact_line(Spirv code) {
    uint32_t line = 0;
    EACH_INSTRUCTION (at, code) {
        if (opcode(code.words[at]) != SpvOpLine)
            continue;
        if (!spirv_check_exact((Spirv){code.words, at}, &(Error){0}))
            break;
        line = code.words[at + 2];
    }
    return line;
}
