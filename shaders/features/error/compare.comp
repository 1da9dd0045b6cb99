#version 460
// Reads a configuration's shadow maps at each pair, as projection would, and counts where they differ from the truth.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/error/truth.h"

OWN_UNIFORMS(Comparison);

#include "features/project/pixels.glsl"

const bool PAINT = (VARIANT & VARIANT_PAINT) != 0u;

bool looks_shadowed(TruePoint point, uint light) {
    float stretch = grid.perspective != 0u ? reciprocal(max(point.depth, 1e-20)) : 1.0;
    Receiver receiver = Receiver(point.position, point.lift, point.depth, grid.pixel_size * stretch,
                                 point.packed >> POINT_SURFACE_SHIFT, true);
    float bias_factor = dynamic_bias_factor(receiver, u.paging.feedback.at[0].factor);
    Beam beam = SUN ? sun_beam(receiver, bias_factor) : local_beam(receiver, bias_factor, light);
    bool has_map = beam.reaches && (SUN || beam.light.first_map != NONE);
    return finds_caster(tap_at(beam, receiver.position, beam.level, has_map), beam, receiver, vec3(0.0), 0.0);
}

void main() {
    uint pair_count = unless_halted(OWN.true_pair_count.at[0]);
    if (group_index() * LANES >= pair_count)
        return;
    TruePair pair = OWN.true_pairs.at[min(thread_index(), max(pair_count, 1u) - 1u)];
    uint light = pair.packed % (1u << PAIR_VIEW_SHIFT);
    uint pixels = 0u;
    bool wrong = false;
    if (thread_index() < pair_count && pair.packed != PAIR_UNKNOWN && light - OWN.first_light < OWN.light_count) {
        TruePoint point = OWN.points.at[pair.point];
        bool shadowed = has(pair.packed, PAIR_SHADOWED);
        pixels = point.packed % (1u << POINT_SURFACE_SHIFT);
        wrong = looks_shadowed(point, light) != shadowed;
        if (PAINT && wrong)
            atomicOr(OWN.shading.errors.at[pair.point - OWN.first_point], shadowed ? ERROR_LEAK : ERROR_FALSE_SHADOW);
    }
    count(COUNTER_ERROR_PAIRS, pixels);
    count(COUNTER_ERROR_WRONG, wrong ? pixels : 0u);
}
