// Holds work.cost under a target, by coarsening the shadows that cost most for each pixel that sees them.
// It defines no global_bias(), so the engine's rule still guards the pool.

PARAMETER float target = 1000000.0; // of work.cost, in a frame
PARAMETER float margin = 0.3;       // it aims this share below the target, since it learns of a rise a frame late
PARAMETER float misses = 0.003;     // it aims lower still while more than this share of frames passes the target
PARAMETER float release = 0.02;     // levels by which the pressure falls in a frame that costs half of that aim
PARAMETER float most = 4.0;         // levels of bias

#define PRESSURE 0u // floats; this is the bias of a shadow of average cost for each pixel
#define MEAN_COST 1u
#define MEAN_PIXELS 2u
#define CAUTION 3u   // levels by which the aim is lowered
#define SUN_PAGES 4u // log2 of the pages that a typical level would ask for without a bias

// With fewer pages than this, a level's pages reach far past what its pixels see.
#define FEWEST_PAGES 6.0

// A running mean over about 8 frames, as a float's bits.
uint smoothed(uint mean, float value) {
    float before = uintBitsToFloat(mean);
    return floatBitsToUint(mean == 0u ? value + 1.0 : before + (value + 1.0 - before) * 0.125);
}

void measure_frame() {
    float pixels = 0.0, sun_pixels = 0.0, sun_pages = 0.0;
    for (uint i = 0u; i < frame.shadows; i++) {
        Shadow shadow = shadow_at(i);
        pixels += float(shadow.pixels);
        float weight = shadow.sun ? float(shadow.pixels) : 0.0;
        sun_pixels += weight;
        sun_pages += weight * (rough_log2(float(shadow.pages) + 1.0) + 2.0 * shadow.bias);
    }
    overall_set(MEAN_COST, smoothed(overall(MEAN_COST), float(frame.cost)));
    overall_set(MEAN_PIXELS, smoothed(overall(MEAN_PIXELS), pixels));
    if (sun_pixels > 0.0)
        overall_set(SUN_PAGES, smoothed(overall(SUN_PAGES), sun_pages * reciprocal(sun_pixels)));
}

// How suddenly the cost rises differs between scenes, so the margin learns from the frames that passed the target.
float learn_caution() {
    float change = (float(float(frame.cost) > target) - misses) * 0.125;
    float caution = clamp(uintBitsToFloat(overall(CAUTION)) + change, 0.0, 1.0);
    overall_set(CAUTION, floatBitsToUint(caution));
    return caution;
}

void on_frame() {
    measure_frame();
    float aim = rough_log2(max(target * (1.0 - margin), 1.0)) - learn_caution();
    // A level of bias about halves the cost: it quarters the texels, but not the triangles.
    float excess = rough_log2(float(frame.cost) + 1.0) - aim;
    // Far below the aim, as after a camera cut has passed, there is no need to be careful.
    float change = excess > 0.0 ? excess : max(excess * max(excess * excess, 1.0), -8.0) * release;
    float pressure = uintBitsToFloat(overall(PRESSURE)) + change;
    overall_set(PRESSURE, floatBitsToUint(clamp(pressure, 0.0, most + 2.0)));
}

float triangle_share(Shadow shadow) {
    return (uintBitsToFloat(shadow.state.z) - 1.0) * reciprocal(max(uintBitsToFloat(shadow.state.x), 1.0));
}

// Once a sun's levels are down to a few pages, coarser ones hold ever more casters, and non-Nanite ones get no simpler.
// So it stops there if triangles make most of the cost, on a level or on the next one, which would get its pixels.
float most_for(Shadow shadow) {
    Shadow next = shadow_at(shadow.index + 1u);
    float share = max(triangle_share(shadow), next.level == shadow.level + 1 ? triangle_share(next) : 0.0);
    float room = clamp((uintBitsToFloat(overall(SUN_PAGES)) - 1.0 - rough_log2(FEWEST_PAGES + 1.0)) * 0.5, 0.0, most);
    return shadow.sun ? room + (most - room) * clamp((0.7 - share) * 4.0, 0.0, 1.0) : most;
}

// state.x, y and z are the means of its cost, its pixels and its triangles' cost.
float bias(inout Shadow shadow) {
    shadow.state.x = smoothed(shadow.state.x, float(shadow.cost));
    shadow.state.y = smoothed(shadow.state.y, float(shadow.pixels));
    shadow.state.z = smoothed(shadow.state.z, float(shadow.triangle_cost));
    // A shadow that few pixels see says little about itself, so it is blended with a thousandth of the whole frame.
    vec2 whole = uintBitsToFloat(uvec2(overall(MEAN_COST), overall(MEAN_PIXELS)));
    vec2 own = uintBitsToFloat(shadow.state.xy) + whole * 0.001;
    float dearness = rough_log2(own.x * whole.y) - rough_log2(own.y * whole.x);
    float pressure = uintBitsToFloat(overall(PRESSURE));
    return clamp(pressure + dearness * 0.5, 0.0, min(most_for(shadow), 2.0 * pressure));
}
