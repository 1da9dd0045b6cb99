// The engine's: follows a moving light in every frame, uncached.

uint pose(Shadow shadow) {
    return POSE_FOLLOW;
}
