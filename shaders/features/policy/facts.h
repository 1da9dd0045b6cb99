// What passes between the pipeline and a policy on pages, whose kernel sees nothing else of the pipeline.
#ifndef FEATURES_POLICY_FACTS_H
#define FEATURES_POLICY_FACTS_H

#include "common/shared.h"
#include "features/policy/phases.h"

#define FACT_RESIDENT 0x1u
#define FACT_SUN 0x2u
#define FACT_COARSE 0x4u
#define FACT_IN_VIEW 0x8u
#define FACT_STATIC_INVALID 0x10u
#define FACT_DYNAMIC_INVALID 0x20u
// What happened to the page in this frame.
#define FACT_HIT 0x40u
#define FACT_ALLOCATED 0x80u
#define FACT_RETURNED 0x100u // allocated for an address that was evicted
#define FACT_EVICTED 0x200u
#define FACT_DROPPED 0x400u

// page_interface.glsl explains these.
SHARED_STRUCT(PageFacts) {
    uint flags;
    uint id;
    ivec2 address;
    int level;
    float distance;
    float size;
    uint age;
    uint first_tick;
    uint next_tick; // of its next request, or NONE
    uint uses;
    uint visits;
    uint cost;
    uint waited;
    uint entry; // its place in the page tables
    uint light;
    uint pixels;
    uint dynamic_cost;
    uint padding[2];
};

SHARED_STRUCT(SlotFacts) {
    PageFacts page;
    PageFacts gone; // the page that left the slot in this frame
};

SHARED_ARRAY(SlotFactsArray, SlotFacts, 16);

// For the passes that keep the facts.
SHARED_STRUCT(FactUniforms) {
    SlotFactsArray facts;
    WordArray next_ticks; // for each request, when the future is known
    WordArray map_lights; // for each map, its light's serial
    uint next_tick_count;
    uint restart;          // the cache is reset, and the policies start again
    uint measures_dynamic; // a policy reads dynamic_cost
    uint padding;
};

// All that a policy's kernel is given.
SHARED_STRUCT(PolicyUniforms) {
    SlotFactsArray facts;
    QuadArray states;
    WordArray memories;  // by table entry
    WordArray overall;   // this frame's words, then the next's
    WordArray decisions; // the first PhysicalPage's rank or priority
    WordArray halt;
    uint decision_stride;
    uint slot_count;
    uint tick;
    uint restart;
    uint has_memories;
    uint cut;
    vec3 camera;
    vec3 forward;
};

#ifdef VULKAN
#define POLICY_UNIFORMS PolicyUniforms
#endif

#endif
