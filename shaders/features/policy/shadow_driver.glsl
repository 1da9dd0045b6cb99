// Calls a light or resolution policy's functions, with a thread for each shadow.

uint policy_pose(Shadow shadow, float absent) {
    return POSE_FOLLOW;
}

float policy_bias(Shadow shadow, float absent) {
    return 0.0;
}

float policy_global_bias(float absent) {
    return 0.0;
}

void policy_judge(uint index) {
    Shadow shadow = shadow_at(index);
    uint pose = POSE_FOLLOW;
    float bias = 0.0;
    if (POLICY_PHASE == POLICY_PHASE_POSE && shadow.behind)
        pose = policy_pose(shadow, 0u);
    if (POLICY_PHASE == POLICY_PHASE_BIAS)
        bias = policy_bias(shadow, 0u);
    policy_uniforms.decisions.at[index] = ShadowDecision(shadow.state, pose, bias);
}

void main() {
    frame = Frame(policy_uniforms.tick, policy_uniforms.pool, policy_uniforms.cut != 0u, policy_uniforms.camera,
                  policy_uniforms.forward, policy_uniforms.area, policy_uniforms.shadow_count,
                  policy_uniforms.requested, policy_uniforms.cost);
    dynamic_res = policy_uniforms.dynamic_res;
    uint index = gl_GlobalInvocationID.x;
    if (POLICY_PHASE == POLICY_PHASE_FRAME) {
        policy_start_frame(true);
        if (index == 0u)
            policy_uniforms.decisions.at[policy_uniforms.shadow_count].bias = policy_global_bias(0u);
    } else if (index < policy_uniforms.shadow_count) {
        policy_judge(index);
    }
}
