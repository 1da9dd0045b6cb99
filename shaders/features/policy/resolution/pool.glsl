// The engine's: one bias for all lights, from the pool's load two frames ago. The DynamicRes settings tune it.

// Biases are in 1/256 of a level.
#define BIAS 0u
#define CALM_FRAMES 1u
#define OLD_REQUESTS 2u // these two are of the frame before the previous one
#define OLD_BIAS 3u

uint part_of(uint gap, uint rate) {
    return (gap * rate + 65535u) >> 16;
}

void on_frame() {
    uint now = overall(BIAS), requests = overall(OLD_REQUESTS);
    bool measured = requests != 0u && dynamic_res.max_bias != 0u;
    int excess =
        measured ? fixed_log2(requests) - fixed_log2(frame.pool) - fixed_log2(dynamic_res.load_limit) + 16 * 256 : 0;
    // Each level of bias quarters the pages.
    uint target = measured ? uint(clamp(int(overall(OLD_BIAS)) + (excess >> 1), 0, int(dynamic_res.max_bias))) : 0u;
    overall_set(OLD_REQUESTS, frame.requested);
    overall_set(OLD_BIAS, now);
    overall_set(CALM_FRAMES, excess > 0 || target > now ? 0u : overall(CALM_FRAMES) + 1u);
    if (target > now)
        now += part_of(target - now, dynamic_res.raise_rate);
    else if (overall(CALM_FRAMES) > dynamic_res.calm_frames)
        now -= part_of(now - target, dynamic_res.lower_rate);
    overall_set(BIAS, min(now, dynamic_res.max_bias));
}

float global_bias() {
    return float(overall(BIAS)) * (1.0 / 256.0);
}
