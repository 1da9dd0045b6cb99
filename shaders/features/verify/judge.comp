#version 460
// Compares the texel under each pixel, for each of its lights, with the fresh one, and blames those that differ.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

#include "mark/receiver.glsl"

#include "mark/light_grid.glsl"
#include "mark/lights.glsl"
#include "features/project/beam.glsl"
#include "features/verify/page_status.glsl"

const uint THREAD_PIXELS = PIXEL_TILE * PIXEL_TILE / LANES;

float global_factor;
uint stale_pixels = 0u, unexplained_pixels = 0u;

// `depth` is the nearer of the two, which is the caster that one page has and the other lacks.
uint blame_of(Tap tap, uint depth) {
    uvec2 cell = uvec2(tap.texel % PAGE_SIZE, tap.texel / PAGE_SIZE) >> REGION_CELL_SHIFT;
    uint skips = status_of(tap.slot).skips;
    uint blame = 0u;
    [[unroll]] for (uint plane = 0u; plane < REGION_PLANES; plane++) {
        StaleRegion region = OWN.checks.at[tap.slot].regions[plane * REGION_CELLS + cell.y * REGION_SIDE + cell.x];
        if (depth <= region.nearest && depth >= ~region.inverted_farthest)
            blame = max(blame, region.blame);
    }
    uint reason = blame >> BLAME_SHIFT;
    // These two put off whatever happened, so the instance may not be known.
    if (skips == STALE_DEFERRED && (reason <= STALE_DEFERRED || reason == STALE_STREAMED_LOD))
        reason = STALE_DEFERRED;
    else if (reason <= STALE_DEFERRED)
        return (skips == STALE_DISTANT_LIGHT ? skips : STALE_UNEXPLAINED) << BLAME_SHIFT;
    return reason << BLAME_SHIFT | (blame & BLAME_NAME);
}

uvec2 thread_pixel(uint n) {
    return gl_WorkGroupID.xy * PIXEL_TILE + uvec2(LANE % PIXEL_TILE, (n * LANES + LANE) / PIXEL_TILE);
}

// Whether the texel under a pixel differs from the fresh one.
bool is_stale(uint n, uint light, out Tap tap, out uint fresh) {
    Receiver receiver = receiver_at(thread_pixel(n));
    receiver.position = receiver.lit ? receiver.position : vec3(0.0);
    float bias_factor = dynamic_bias_factor(receiver, global_factor);
    Beam beam = SUN ? sun_beam(receiver, bias_factor) : local_beam(receiver, bias_factor, light);
    bool wanted = beam.shaded && (OWN.shading.painted_light == NONE || OWN.shading.painted_light == light);
    tap = tap_at(beam, receiver.position, beam.level, wanted);
    if (tap.slot == NONE)
        return false;
    uint texel = tap.slot * PAGE_TEXELS + tap.texel;
    fresh = max(OWN.fresh_dynamic_layer.at[texel], OWN.fresh_static_layer.at[texel]);
    return fresh != tap.depth;
}

// Few pixels are stale, and a software driver pays for blaming whether or not a thread does it. So threads first find
// all of theirs.
void judge_light(uint pixels, uint light) {
    Tap tap;
    uint fresh, stale = 0u;
    for (uint n = 0u; n < pixels; n++)
        stale |= uint(is_stale(n, light, tap, fresh)) << n;
    for (; stale != 0u; stale &= stale - 1u) {
        uint n = uint(findLSB(stale));
        is_stale(n, light, tap, fresh);
        uint blame = blame_of(tap, max(fresh, tap.depth));
        // A pixel is counted by whichever of its lights first raises it that far.
        uint before = atomicMax(OWN.shading.blames.at[thread_pixel(n).y * grid.size.x + thread_pixel(n).x], blame);
        const uint unexplained = STALE_UNEXPLAINED << BLAME_SHIFT;
        stale_pixels += uint(before == 0u);
        unexplained_pixels += uint(before < unexplained && blame >= unexplained);
    }
}

void main() {
    global_factor = u.paging.feedback.at[0].factor;
    uint pixels = unless_halted(THREAD_PIXELS);
    if (SUN) {
        judge_light(pixels, 0u);
    } else {
        vec3 low = vec3(1e30);
        vec3 high = vec3(-1e30);
        for (uint n = 0u; n < pixels; n++)
            include_receiver(receiver_at(thread_pixel(n)), low, high);
        find_cell_lights(low, high);
        uvec2 cursor = uvec2(0u);
        for (uint index; next_cell_light(cursor, index);)
            judge_light(pixels, index);
    }
    count_both(COUNTER_STALE_PIXELS, stale_pixels, COUNTER_STALE_UNEXPLAINED_PIXELS, unexplained_pixels);
}
