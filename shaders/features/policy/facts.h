// What passes between the pipeline and a cache policy. A policy's kernel sees nothing else of the pipeline.
#ifndef FEATURES_POLICY_FACTS_H
#define FEATURES_POLICY_FACTS_H

#include "common/shared.h"

// The variant of a policy's kernel is one of these, shifted past the bits that every kernel gets.
#define POLICY_STAGE_SHIFT 16u
#define POLICY_STAGE_FRAME 0u
#define POLICY_STAGE_RANK 1u
#define POLICY_STAGE_SCHEDULE 2u
#define POLICY_STAGE_HOOKS 3u

// As in common/dispatch.h, whose names a policy must not see.
#define POLICY_MAX_CONFIGURATIONS 64u
#define POLICY_STEP_OFFSET 20

#define POLICY_OVERALL_WORDS 1024u
// Specialization constants from here on are a policy's parameters.
#define POLICY_FIRST_PARAMETER 2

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

// policy/interface.glsl explains these.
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
    uint padding;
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
    uint next_tick_count;
    uint restart; // the cache is reset, and the policies start again
};

// All that a policy's kernel is given.
SHARED_STRUCT(PolicyUniforms) {
    SlotFactsArray facts;
    QuadArray states;
    WordArray memories; // by table entry
    WordArray overall;  // this frame's words, then the next's
    WordArray verdicts; // the first PhysicalPage's rank or priority
    WordArray halt;
    uint verdict_stride;
    uint slot_count;
    uint tick;
    uint restart;
    uint has_memories;
    uint cut;
    vec3 camera;
    vec3 forward;
};

#endif
