// What eviction and invalidation policies see, besides interface.glsl. Users' policies may use any name that is not
// here yet, so new ones must be members or start with `policy_`.

struct Page {
    uint age;          // frames since its last request before this frame
    uint lifetime;     // frames since it was allocated
    uint uses;         // frames that have requested it since then
    uint visits;       // unbroken runs of such frames
    uint cost;         // triangles that its static layer took when it was last drawn
    uint dynamic_cost; // and its dynamic layer
    uint pixels;       // that asked for it in the last frame that requested it
    uint waited;       // frames that have shown it stale since it was last drawn
    int level;         // a clipmap level, or a local light's mip
    ivec2 address;     // in pages, fixed to the world
    uint id;           // a hash of its light, level and address
    uint light;        // the same for all pages of one light, and for no other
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

// These two are the driver's. They come before the policy's text so that its macros cannot reach them.
bool policy_has(PageFacts facts, uint flags) {
    return (facts.flags & flags) != 0u;
}

Page policy_page(PageFacts facts, uint slot, uvec4 state) {
    return Page(facts.age, frame.tick - facts.first_tick, facts.uses, facts.visits, facts.cost, facts.dynamic_cost,
                facts.pixels, facts.waited, facts.level, facts.address, facts.id, facts.light, slot, facts.distance,
                facts.size, policy_has(facts, FACT_SUN), policy_has(facts, FACT_COARSE),
                policy_has(facts, FACT_IN_VIEW), policy_has(facts, FACT_STATIC_INVALID),
                policy_has(facts, FACT_DYNAMIC_INVALID), policy_has(facts, FACT_RETURNED), state, 0u);
}

#define NEVER NONE

// Frames until the page is next requested; NEVER if it is gone by then. Calling this costs a first replay.
uint next_use(Page page) {
    uint tick = policy_uniforms.facts.at[page.slot].page.next_tick;
    return tick == NEVER ? NEVER : tick - frame.tick;
}

#define rank(page) policy_rank(page, uint policy_own)
#define schedule(page) policy_schedule(page, uint policy_own)
#define on_allocate(page) policy_on_allocate(page, uint policy_own)
#define on_hit(page) policy_on_hit(page, uint policy_own)
#define on_evict(page) policy_on_evict(page, uint policy_own)
#define on_drop(page) policy_on_drop(page, uint policy_own)
