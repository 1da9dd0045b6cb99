#version 460
// Sets this frame's global bias from the pool's load two frames ago (4.5). One thread.
#include "common/kernel.glsl"
#include "common/fixed_log2.glsl"

float fixed_exp2(uint bias) {
    float x = float(bias % 256u) * (0.69314718 / 256.0);
    float series = 1.0 + x * (1.0 + x * (0.5 + x * (1.0 / 6.0 + x * (1.0 / 24.0 + x * (1.0 / 120.0)))));
    return series * power_of_two(int(bias / 256u));
}

// log2 of the load over its limit, in 1/256.
int excess_of(uvec4 then) {
    return fixed_log2(then.x) - fixed_log2(then.y) - (fixed_log2(u.rules.load_limit) - 16 * 256);
}

uint part_of(uint gap, uint rate) {
    return (gap * rate + 65535u) >> 16;
}

void main() {
    if (halted())
        return;
    Feedback state = u.paging.feedback.at[0];
    uvec4 then = state.history[frame.world.tick & 1u];
    bool measured = then.x != 0u && u.rules.max_bias != 0u;
    int excess = measured ? excess_of(then) : 0;
    // Each level of bias quarters the pages.
    uint target = measured ? uint(clamp(int(then.z) + (excess >> 1), 0, int(u.rules.max_bias))) : 0u;
    state.calm_frames = excess > 0 || target > state.bias ? 0u : state.calm_frames + 1u;
    if (target > state.bias)
        state.bias += part_of(target - state.bias, u.rules.raise_rate);
    else if (state.calm_frames > u.rules.calm_frames)
        state.bias -= part_of(state.bias - target, u.rules.lower_rate);
    state.bias = rule(RULE_GIVEN_BIAS) ? u.rules.max_bias : min(state.bias, u.rules.max_bias);
    state.factor = fixed_exp2(state.bias);
    u.paging.feedback.at[0] = state;
    count(COUNTER_RESOLUTION_GLOBAL_BIAS, state.bias);
}
