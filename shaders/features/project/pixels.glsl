// Walks the lights of a tile of pixels: one sun, or the local lights.

#include "mark/receiver.glsl"

#include "mark/light_grid.glsl"
#include "mark/lights.glsl"
#include "features/project/beam.glsl"

// The including shader defines this. Every thread of the group calls it, with the same light.
void meet_light(Receiver receiver, Beam beam, uint index);

uvec2 own_pixel() {
    return gl_WorkGroupID.xy * PIXEL_TILE + uvec2(LANE % PIXEL_TILE, LANE / PIXEL_TILE);
}

uint own_pixel_index() {
    return own_pixel().y * OWN.pixels.receivers.size.x + own_pixel().x;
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
