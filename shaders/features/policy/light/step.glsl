// Keeps a pose, and its cached pages, until the shadows are so many texels from where they should be.

PARAMETER float texels = 4.0;
PARAMETER float height = 10.0; // metres from a typical caster to its shadow, under a sun
PARAMETER uint rest = 10u;     // a light that has stood still for so many frames is caught up with

uint pose(Shadow shadow) {
    if (drift(shadow, height) < texels * shadow.texel && shadow.rested < rest)
        return POSE_KEEP;
    // What passes the threshold in one frame will do so again, so caching it would be wasted.
    return shadow.waited == 0u ? POSE_FOLLOW : POSE_TAKE;
}
