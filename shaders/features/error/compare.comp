#version 460
// Reads a configuration's shadow maps at each pair, as projection would, and counts where they differ from the truth.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/error/truth.h"

OWN_UNIFORMS(Comparison);

#include "common/distance.glsl"
#include "mark/receiver.glsl"

#include "mark/lights.glsl"

#include "features/project/beam.glsl"

const bool PAINT = (VARIANT & VARIANT_PAINT) != 0u;

// A point that moves further than this many pixels onto a sample's plane has met it at too flat an angle.
#define FARTHEST_FROM_SAMPLE 16.0

Receiver receiver_of(TruePoint point) {
    float stretch = grid.perspective != 0u ? reciprocal(max(point.depth, 1e-20)) : 1.0;
    return Receiver(point.position, point.lift, point.depth, grid.pixel_size * stretch,
                    point.packed >> POINT_SURFACE_SHIFT, true);
}

bool looks_shadowed(Receiver receiver, uint light) {
    float bias_factor = dynamic_bias_factor(receiver, u.paging.feedback.at[0].factor);
    Beam beam = SUN ? sun_beam(receiver, bias_factor) : local_beam(receiver, bias_factor, light);
    bool has_map = beam.reaches && (SUN || beam.light.first_map != NONE);
    Tap tap = tap_at(beam, receiver.position, beam.level, has_map);
    return has_map && (!beam.shaded || finds_caster(tap, beam, receiver, vec3(0.0), 0.0));
}

uvec2 nearest_sample(TruePoint point) {
    vec3 from_corner = point.position * (grid.perspective != 0u ? point.depth : 1.0) - grid.corner;
    float x = dot3(from_corner, grid.across) * reciprocal(dot3(grid.across, grid.across));
    float y = dot3(from_corner, grid.down) * reciprocal(dot3(grid.down, grid.down));
    return uvec2(max(vec2(x, y) + 0.5, 0.0));
}

// In centimetres, a bound on the size of the point's instance; or 0 if that is drawn in full detail.
float coarse_size_at(TruePoint point) {
    GpuInstance instance = frame.world.instances.at[point.packed & POINT_HANDLE];
    bool coarse = (instance.flags & INSTANCE_CHOICE) >> INSTANCE_LOD_SHIFT != 0u;
    return coarse ? power_of_two(clamp((exponent_of(squared_radius(instance)) >> 1) + 2, 1, 63)) : 0.0;
}

// A coarse LOD that bulges out of the full mesh shadows the true point, but the camera sees the LOD's own surface.
// Returns whether such a surface is in front of the point.
bool find_drawn_surface(TruePoint point, float coarse_size, out Receiver drawn) {
    drawn = receiver_at(min(nearest_sample(point), grid.size - 1u));
    vec3 offset = drawn.position - point.position;
    float height = dot3(drawn.normal, offset);
    vec3 ray = grid.perspective != 0u ? point.position : grid.ahead;
    vec3 on_plane = point.position + ray * (height * reciprocal(min(dot3(drawn.normal, ray), -1e-9)));
    if (max3(abs(on_plane - drawn.position)) < drawn.pixel_size * FARTHEST_FROM_SAMPLE)
        drawn.position = on_plane;
    return drawn.lit && height > 0.0 && max3(abs(offset)) < coarse_size;
}

bool is_wrong(TruePoint point, uint light, bool shadowed) {
    bool wrong = looks_shadowed(receiver_of(point), light) != shadowed;
    float coarse_size = wrong && !shadowed ? coarse_size_at(point) : 0.0;
    Receiver drawn;
    if (coarse_size > 0.0 && find_drawn_surface(point, coarse_size, drawn))
        wrong = looks_shadowed(drawn, light);
    return wrong;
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
        pixels = (has(point.packed, POINT_LAST_COLUMN) ? OWN.last_square.x : OWN.stride) *
                 (has(point.packed, POINT_LAST_ROW) ? OWN.last_square.y : OWN.stride);
        wrong = is_wrong(point, light, shadowed);
        if (PAINT && wrong)
            atomicOr(OWN.shading.errors.at[pair.point - OWN.first_point], shadowed ? ERROR_LEAK : ERROR_FALSE_SHADOW);
    }
    count(COUNTER_ERROR_PAIRS, pixels);
    count(COUNTER_ERROR_WRONG, wrong ? pixels : 0u);
}
