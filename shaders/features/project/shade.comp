#version 460
// Projects shadows onto a view's pixels, and counts what they found.
// `arguments.index` is a sun's place in the view, or the number of a pass over local lights.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/project/shading.h"

OWN_UNIFORMS(ProjectionUniforms);

#include "common/bounds.glsl"
#include "common/caster.glsl"
#include "features/project/pixels.glsl"

#include "features/project/filter.glsl"
#include "features/project/paint.glsl"

const bool RAYS = (VARIANT & VARIANT_RAYS) != 0u;
const bool PCF = (VARIANT & VARIANT_PCF) != 0u;
const bool PAINT = (VARIANT & VARIANT_PAINT) != 0u;
const bool SPLIT = (VARIANT & VARIANT_SPLIT) != 0u;
const bool UNSHADOWED = (VARIANT & VARIANT_UNSHADOWED) != 0u;

uint lights_met = 0u;
uvec3 found = uvec3(0u); // shadowed, coarser, missing

bool is_painted(Beam beam, uint index) {
    return PAINT && beam.reaches && (OWN.shading.painted_light == NONE || OWN.shading.painted_light == index);
}

void meet_light(Receiver receiver, Beam beam, uint index) {
    if (UNSHADOWED) {
        if (is_painted(beam, index))
            paint_light(beam, float(beam.shaded));
        return;
    }
    lights_met += uint(beam.shaded);
    taps_made += uint(beam.shaded);
    Tap center = tap_at(beam, receiver.position, beam.level, beam.shaded);
    bool blocked = finds_caster(center, beam, receiver, vec3(0.0), 0.0);
    float lit = beam.shaded && !blocked ? 1.0 : 0.0;
    // Lights past the limit keep the one tap.
    bool filtered = center.slot != NONE && lights_met <= OWN.shading.light_limit;
    if (RAYS && (SUN || beam.emitter.radius > 0.0)) {
        float share = trace_rays(receiver, beam, center, blocked, filtered);
        lit = filtered ? share : lit;
    }
    if (PCF) {
        float share = filter_texels(receiver, beam, center, filtered);
        lit = filtered ? share : lit;
    }
    found += uvec3(beam.shaded && lit < 0.499, center.slot != NONE && center.level != beam.level,
                   beam.shaded && center.slot == NONE);
    if (is_painted(beam, index))
        paint(beam, center, lit);
}

void main() {
    if (RAYS)
        start_votes();
    bool carries = SPLIT && all(lessThan(own_pixel(), OWN.pixels.receivers.size));
    if (carries && arguments.index != 0u)
        lights_met = OWN.shading.lights_met.at[own_pixel_index()];
    uint within_limit = max(lights_met, OWN.shading.light_limit);
    walk_lights();
    if (carries)
        OWN.shading.lights_met.at[own_pixel_index()] = lights_met;
    count(COUNTER_SHADING_SHADOWED, found.x);
    count(COUNTER_SHADING_COARSER, found.y);
    count(COUNTER_SHADING_MISSING, found.z);
    count(COUNTER_SHADING_OVER_LIGHT_LIMIT, lights_met - min(lights_met, within_limit));
    count_both(COUNTER_SHADING_TAPS, taps_made, COUNTER_SHADING_RAYS, rays_traced);
}
