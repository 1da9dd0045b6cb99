PARAMETER float near = 20.0; // sim.LightPolicy.near

uint pose(Shadow shadow) {
    if (!shadow.sun && shadow.distance < near)
        return POSE_FOLLOW;
    return (frame.tick + shadow.index) % 30u == 0u ? POSE_TAKE : POSE_KEEP;
}
