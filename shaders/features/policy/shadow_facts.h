// What passes between the host and a policy on shadows: a light policy or a resolution policy.
#ifndef FEATURES_POLICY_SHADOW_FACTS_H
#define FEATURES_POLICY_SHADOW_FACTS_H

#include "common/shared.h"
#include "features/policy/phases.h"

#define SHADOW_SUN 0x1u
#define SHADOW_BEHIND 0x2u

// shadow_interface.glsl explains these.
SHARED_STRUCT(ShadowFacts) {
    uint flags;
    uint light;
    uint view;
    int level;
    float distance;
    float range;
    float texel;
    float shift;
    float turn;
    uint waited;
    uint rested;
    uint pages;
    uint pixels;
    uint cost;
    uint triangle_cost;
    uint full_cost;
    float bias;
};

SHARED_STRUCT(ShadowDecision) {
    uvec4 state;
    uint pose;
    float bias;
};

// The DynamicRes settings, as in Rules.
SHARED_STRUCT(DynamicRes) {
    uint max_bias;   // in 1/256; 0 turns dynamic resolution off
    uint load_limit; // this and the rates are in 1/65536
    uint raise_rate;
    uint lower_rate;
    uint calm_frames;
};

SHARED_ARRAY(ShadowFactsArray, ShadowFacts, 4);
SHARED_ARRAY(ShadowDecisionArray, ShadowDecision, 8);

// All that a policy's kernel is given.
SHARED_STRUCT(ShadowPolicyUniforms) {
    ShadowFactsArray facts;
    QuadArray states;
    ShadowDecisionArray decisions; // one for each shadow, and a last one whose bias is the global one
    WordArray overall;             // this frame's words, then the next's
    uint shadow_count;
    uint tick;
    uint restart;
    uint pool;
    uint cut;
    vec3 camera;
    vec3 forward;
    uint area;
    uint requested;
    uint cost;
    DynamicRes dynamic_res;
    uint padding;
};

#ifdef VULKAN
#define POLICY_UNIFORMS ShadowPolicyUniforms
#endif

#endif
