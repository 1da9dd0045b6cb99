// What a policy is written against; docs/policies.md is its manual. The build joins this file, the policy and
// driver.glsl into one shader.
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_GOOGLE_include_directive : disable // a policy is one file, so a sweep can tell when it has changed
#extension GL_GOOGLE_cpp_style_line_directive : require

#include "common/exact.glsl"
#include "common/redraw.h"
#include "features/policy/facts.h"

struct Page {
    uint age;      // frames since its last request before this frame
    uint lifetime; // frames since it was allocated
    uint uses;     // frames that have requested it since then
    uint visits;   // unbroken runs of such frames
    uint cost;     // triangles that its static layer took when it was last drawn
    uint waited;   // frames that have shown it stale since it was last drawn
    int level;     // a clipmap level, or a local light's mip
    ivec2 address; // in pages, fixed to the world
    uint id;       // a hash of its light, level and address
    uint slot;
    float distance; // metres from the nearest camera: across the light to its centre, or to a local light
    float size;     // its width in metres; for a local light, at the light's range
    bool sun;
    bool coarse;  // its last request came from coarse marking alone
    bool in_view; // of its light
    bool static_invalid;
    bool dynamic_invalid;
    bool returned; // in on_allocate(): the address was evicted, and `age` and `memory` are from then
    uvec4 state;   // the policy's own; it starts as zeros
    uint memory;   // on_evict() leaves this with the address
};

struct Frame {
    uint tick; // counts frames from 1
    uint pool;
    bool cut;
    vec3 camera; // the first view's, in metres
    vec3 forward;
};

Frame frame;

// `PARAMETER float decay = 0.5;` is set by sim.Policy.decay. Its line makes its number unique.
#define PARAMETER layout(constant_id = POLICY_FIRST_PARAMETER + __LINE__) const

layout(constant_id = 0) const uint POLICY_VARIANT = 0u;
const uint POLICY_STAGE = POLICY_VARIANT >> POLICY_STAGE_SHIFT;

// PassArguments and the pass's own uniforms, under names that a policy is unlikely to use.
layout(push_constant, scalar) uniform PolicyArguments {
    WordArray policy_configurations;
    layout(offset = POLICY_STEP_OFFSET) uint policy_step;
};

layout(binding = 2, scalar) uniform PolicyBlock {
    PolicyUniforms policy_all_uniforms[POLICY_MAX_CONFIGURATIONS];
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
    if (POLICY_STAGE == POLICY_STAGE_FRAME)
        POLICY_OVERALL(0u, index) = POLICY_OVERALL(1u, index) = value;
}

#define NEVER NONE

// Frames until the page is next requested; NEVER if it is gone by then. Calling this costs a first replay.
uint next_use(Page page) {
    uint tick = policy_uniforms.facts.at[page.slot].page.next_tick;
    return tick == NEVER ? NEVER : tick - frame.tick;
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

// A policy's own functions get a further argument, which makes them better overloads than driver.glsl's defaults.
#define rank(page) policy_rank(page, uint policy_own)
#define schedule(page) policy_schedule(page, uint policy_own)
#define on_allocate(page) policy_on_allocate(page, uint policy_own)
#define on_hit(page) policy_on_hit(page, uint policy_own)
#define on_evict(page) policy_on_evict(page, uint policy_own)
#define on_drop(page) policy_on_drop(page, uint policy_own)
#define on_frame() policy_on_frame(uint policy_own)
