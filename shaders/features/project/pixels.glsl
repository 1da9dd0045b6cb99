// Walks the lights of a tile of pixels: one sun, or the local lights.

#include "mark/receiver.glsl"

#include "mark/light_grid.glsl"
#include "mark/lights.glsl"
#include "features/project/tap.glsl"

// The including shader defines this. Every thread of the group calls it, with the same light.
void meet_light(Receiver receiver, Beam beam, uint index);

uvec2 own_pixel() {
    return gl_WorkGroupID.xy * PIXEL_TILE + uvec2(LANE % PIXEL_TILE, LANE / PIXEL_TILE);
}

uint own_pixel_index() {
    return own_pixel().y * OWN.pixels.receivers.size.x + own_pixel().x;
}

void aim(inout Beam beam, Receiver receiver, vec3 to_light) {
    bool lets_through = lets_light_through(receiver.surface);
    beam.to_light = unit(to_light);
    beam.distance = dot3(to_light, beam.to_light);
    beam.normal = unit(receiver.normal) * (lets_through && dot3(receiver.normal, to_light) < 0.0 ? -1.0 : 1.0);
    beam.shaded = beam.reaches && (lets_through || !faces_away(receiver, to_light));
}

Beam sun_beam(Receiver receiver, float bias_factor) {
    Beam beam;
    beam.light.position = vec3(0.0);
    beam.reaches = receiver.lit;
    beam.level = sun_level_of(receiver, bias_factor);
    aim(beam, receiver, -sun_level(beam.level).axes[2]);
    return beam;
}

Beam local_beam(Receiver receiver, float bias_factor, uint index) {
    Beam beam;
    beam.light = OWN.pixels.local_lights.at[index];
    beam.emitter = OWN.shading.emitters.at[index];
    vec3 from_light = receiver.position - beam.light.position;
    beam.reaches = receiver.lit && reaches(beam.light, from_light);
    uint face;
    float z = on_face(beam.light, from_light, face).z;
    beam.level = int(max(local_mip_of(beam.light, z, receiver.pixel_size * bias_factor), beam.emitter.first_mip));
    aim(beam, receiver, -from_light);
    return beam;
}

void walk_lights() {
    Receiver receiver = receiver_at(own_pixel());
    receiver.lit = receiver.lit && !halted();
    receiver.position = receiver.lit ? receiver.position : vec3(0.0);
    float bias_factor = dynamic_bias_factor(receiver, u.paging.feedback.at[0].factor);
    if (SUN) {
        meet_light(receiver, sun_beam(receiver, bias_factor), 0u);
        return;
    }
    find_cell_lights(receiver.lit ? receiver.position : vec3(1e30), receiver.lit ? receiver.position : vec3(-1e30));
    uvec2 cursor = uvec2(0u);
    for (uint index; next_cell_light(cursor, index);)
        meet_light(receiver, local_beam(receiver, bias_factor, index), index);
}
