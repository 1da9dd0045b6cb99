// Redraws moved levels and lights in turn, a like amount in each frame, and those that matter most often.
// Each frame adds to a credit, which goes to the shadows with the most error for their cost.

PARAMETER float period = 8.0;    // each frame redraws 1 / period of what is behind
PARAMETER float height = 10.0;   // metres from a typical caster to its shadow, under a sun
PARAMETER float unseen = 0.0001; // the share of the screen that a shadow without pixels counts as
PARAMETER float slack = 0.004;   // metres that a local light may lag if it fills the screen; twice that if half of it

#define CREDIT 0u // a float
#define SPENT 1u  // in the previous frame

float weight_of(Shadow shadow) {
    return float(shadow.full_cost);
}

// A caster close to a lamp magnifies the lamp's lag many times, and nothing says how close the nearest one is. Only its
// pixels bound the harm, so a lamp that many see does not wait for its turn.
bool is_overdue(Shadow shadow) {
    return !shadow.sun && float(shadow.pixels) * drift(shadow, height) > slack * float(frame.area);
}

bool is_in_line(Shadow shadow) {
    return shadow.behind && !is_overdue(shadow);
}

// The error grows steadily, so the best moment to end it comes at the same error x time / cost for all.
float urgency_of(Shadow shadow) {
    float pixels = float(shadow.pixels) + unseen * float(frame.area);
    return pixels * drift(shadow, height) * float(shadow.waited + 1u) * reciprocal(max(weight_of(shadow), 1.0));
}

void on_frame() {
    float behind = 0.0;
    for (uint i = 0u; i < frame.shadows; i++)
        behind += is_in_line(shadow_at(i)) ? weight_of(shadow_at(i)) : 0.0;
    float allowance = behind * reciprocal(max(period, 1.0));
    float left = uintBitsToFloat(overall(CREDIT)) - float(overall(SPENT));
    overall_set(CREDIT, floatBitsToUint(clamp(left, -behind, allowance * 0.5) + allowance));
    overall_set(SPENT, 0u);
}

uint pose(Shadow shadow) {
    // What is overdue after one frame will be so again, so caching it would be wasted.
    if (is_overdue(shadow))
        return shadow.waited == 0u ? POSE_FOLLOW : POSE_TAKE;
    float urgency = urgency_of(shadow), weight = weight_of(shadow), ahead = 0.0;
    for (uint i = 0u; i < frame.shadows; i++) {
        Shadow other = shadow_at(i);
        if (is_in_line(other) && (urgency_of(other) > urgency || (urgency_of(other) == urgency && i < shadow.index)))
            ahead += weight_of(other);
    }
    // The first in line may overdraw, or a large one would never have its turn.
    float credit = uintBitsToFloat(overall(CREDIT));
    if (weight > 0.0 && (ahead == 0.0 ? credit <= 0.0 : ahead + weight > credit))
        return POSE_KEEP;
    overall_add(SPENT, uint(weight));
    return POSE_TAKE;
}
