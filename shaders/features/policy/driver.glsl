// What the drivers of all kinds of policy share. It follows the policy's text.

void policy_on_frame(float absent) {
}

layout(local_size_x_id = 1) in;

// One group.
void policy_start_frame(bool working) {
    for (uint i = gl_LocalInvocationID.x; working && i < POLICY_OVERALL_WORDS; i += gl_WorkGroupSize.x)
        POLICY_OVERALL(0u, i) = POLICY_OVERALL(1u, i) = policy_uniforms.restart != 0u ? 0u : POLICY_OVERALL(1u, i);
    memoryBarrierBuffer();
    barrier();
    if (working && gl_LocalInvocationID.x == 0u)
        policy_on_frame(0u);
}
