// What light and resolution policies see, besides interface.glsl.

// One level of a sun's clipmap for one view, or a local light in view with all of its maps.
struct Shadow {
    uint index; // among this frame's
    uint light; // the same for all shadows of one light, and for no other
    bool sun;
    uint view;      // a sun's
    int level;      // a sun's
    float distance; // metres: from the nearest camera to a local light, or a level's radius
    float range;    // of a local light, in metres
    float texel;    // metres: a level's texel, or a pixel at a local light's distance
    bool behind;    // its light has left the pose that it holds
    float shift;    // metres from that pose to the light's
    float turn;     // the distance between their unit directions, which is radians if it is small
    uint waited;    // frames that have shown it behind
    uint rested;    // frames since its light last moved
    // These five are of the previous frame, and 0 if it was not in view.
    uint pages;         // requested
    uint pixels;        // that asked for them
    uint cost;          // its share of Frame.cost
    uint triangle_cost; // the part of that which triangles make, and not pages or texels
    float bias;         // what bias() gave it
    uint full_cost;     // `cost` of the last frame that drew all its pages anew
    uvec4 state;        // the policy's own; zeros when it comes into view
};

struct Frame {
    uint tick; // counts frames from 1
    uint pool;
    bool cut;
    vec3 camera; // the first view's, in metres
    vec3 forward;
    uint area; // pixels, in all views
    uint shadows;
    uint requested; // pages, by the previous frame
    uint cost;      // the previous frame's work.cost, without projection
};

Frame frame;
DynamicRes dynamic_res;

// From frame.shadows on, all is zeros. A sun's levels follow each other, finest first. The state is as it was when the
// frame began.
Shadow shadow_at(uint index) {
    uint kept = min(index, policy_uniforms.shadow_count);
    ShadowFacts facts = policy_uniforms.facts.at[kept];
    return Shadow(index, facts.light, (facts.flags & SHADOW_SUN) != 0u, facts.view, facts.level, facts.distance,
                  facts.range, facts.texel, (facts.flags & SHADOW_BEHIND) != 0u, facts.shift, facts.turn, facts.waited,
                  facts.rested, facts.pages, facts.pixels, facts.cost, facts.triangle_cost, facts.bias, facts.full_cost,
                  policy_uniforms.states.at[kept]);
}

// About how many metres a shadow is from where it should be, if a sun's casters are `height` metres from theirs.
float drift(Shadow shadow, float height) {
    return shadow.shift + shadow.turn * (shadow.sun ? height : shadow.range);
}

#define pose(shadow) policy_pose(shadow, uint policy_own)
#define bias(shadow) policy_bias(shadow, uint policy_own)
#define global_bias() policy_global_bias(uint policy_own)
