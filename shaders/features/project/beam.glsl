// How a light falls on a receiver, and which of its levels the receiver asks for.

#include "features/project/tap.glsl"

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
