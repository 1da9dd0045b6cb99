// Keeps a pose, and its cached pages, until the shadows are so many texels from where they should be.

PARAMETER float texels = 4.0;
PARAMETER float height = 10.0; // metres from a typical caster to its shadow, under a sun
PARAMETER uint rest = 10u;     // a light that has stood still for so many frames is caught up with
PARAMETER float slack = 0.004; // metres that a local light may lag if it fills the screen; twice that if half of it

uint pose(Shadow shadow) {
    float metres = drift(shadow, height);
    // A caster close to a lamp magnifies the lamp's lag many times, so only its pixels bound the harm.
    bool overdue = !shadow.sun && float(shadow.pixels) * metres > slack * float(frame.area);
    if (!overdue && metres < texels * shadow.texel && shadow.rested < rest)
        return POSE_KEEP;
    // What passes the threshold in one frame will do so again, so caching it would be wasted.
    return shadow.waited == 0u ? POSE_FOLLOW : POSE_TAKE;
}
