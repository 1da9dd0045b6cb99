#version 460
// Compares the texel under each pixel, for each of its lights, with the fresh one, and blames those that differ.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

#include "features/project/pixels.glsl"
#include "features/verify/page_status.glsl"

uint own_blame = 0u;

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

void meet_light(Receiver receiver, Beam beam, uint index) {
    bool wanted = beam.shaded && (OWN.shading.painted_light == NONE || OWN.shading.painted_light == index);
    Tap tap = tap_at(beam, receiver.position, beam.level, wanted);
    if (tap.slot == NONE || OWN.checks.at[tap.slot].differs == 0u)
        return;
    uint texel = tap.slot * PAGE_TEXELS + tap.texel;
    uint fresh = max(OWN.fresh_dynamic_layer.at[texel], OWN.fresh_static_layer.at[texel]);
    if (fresh != tap.depth)
        own_blame = max(own_blame, blame_of(tap, max(fresh, tap.depth)));
}

void main() {
    walk_lights();
    // A pixel is counted by whichever of its passes first raises it that far.
    uint before = own_blame == 0u ? NONE : atomicMax(OWN.shading.blames.at[own_pixel_index()], own_blame);
    uint unexplained = STALE_UNEXPLAINED << BLAME_SHIFT;
    count(COUNTER_STALE_PIXELS, uint(before == 0u));
    count(COUNTER_STALE_UNEXPLAINED_PIXELS, uint(before < unexplained && own_blame >= unexplained));
}
