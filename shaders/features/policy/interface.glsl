// What every policy is written against; docs/policies.md is its manual. make/policy.mk joins some headers, this file,
// page_interface.glsl or shadow_interface.glsl, the policy, driver.glsl and that kind's driver into one shader.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_GOOGLE_include_directive : disable // a policy is one file, so a sweep can tell when it has changed
#extension GL_GOOGLE_cpp_style_line_directive : require

// `PARAMETER float decay = 0.5;` is set by sim.Policy.decay. Its line makes its number unique.
#define PARAMETER layout(constant_id = POLICY_FIRST_PARAMETER + __LINE__) const

layout(constant_id = 0) const uint POLICY_VARIANT = 0u;
const uint POLICY_PHASE = POLICY_VARIANT >> POLICY_PHASE_SHIFT;

// PassArguments and the pass's own uniforms, under names that a policy is unlikely to use.
layout(push_constant, scalar) uniform PolicyArguments {
    WordArray policy_configurations;
    layout(offset = POLICY_STEP_OFFSET) uint policy_step;
};

layout(binding = 2, scalar) uniform PolicyBlock {
    POLICY_UNIFORMS policy_all_uniforms[POLICY_MAX_CONFIGURATIONS];
};

uint policy_configuration = policy_configurations.at[gl_WorkGroupID.z];
#define policy_uniforms policy_all_uniforms[policy_configuration]

#define POLICY_OVERALL(copy, index) \
    policy_uniforms.overall.at[(copy)*POLICY_OVERALL_WORDS + (index) % POLICY_OVERALL_WORDS]

uint overall(uint index) {
    return POLICY_OVERALL(0u, index);
}

// It shows from the next frame on, so the order of threads cannot matter.
void overall_add(uint index, uint amount) {
    atomicAdd(POLICY_OVERALL(1u, index), amount);
}

// Only on_frame(), which is one thread, may do this.
void overall_set(uint index, uint value) {
    if (POLICY_PHASE == POLICY_PHASE_FRAME)
        POLICY_OVERALL(0u, index) = POLICY_OVERALL(1u, index) = value;
}

// A whole number that sorts as x does.
uint in_order(float x) {
    uint bits = floatBitsToUint(x);
    return x < 0.0 ? ~bits : bits | 0x80000000u;
}

// For x >= 1e-37: exact at powers of two, and straight between them.
float rough_log2(float x) {
    return float((floatBitsToInt(x) >> 8) - (127 << 15)) * (1.0 / 32768.0);
}

// A policy's own functions get a further argument, which makes them better overloads than the drivers' defaults.
#define on_frame() policy_on_frame(uint policy_own)
