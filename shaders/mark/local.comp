#version 460
// Asks for the pages of local lights that a grid of camera samples needs (3.5).
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "mark/pixels.h"

OWN_UNIFORMS(Marking);

#include "mark/receiver.glsl"

#include "mark/light_grid.glsl"
#include "mark/lights.glsl"
#include "mark/request.glsl"

#include "mark/cell.glsl"

float global_factor;
LocalLight light;

MapPoint point_of(Receiver receiver) {
    return local_request(receiver, light, global_factor);
}

void main() {
    global_factor = u.paging.feedback.at[0].factor;
    vec3 low = vec3(1e30);
    vec3 high = vec3(-1e30);
    uint samples = samples_to_mark();
    for (uint n = 0u; n < samples; n++) {
        uvec2 at;
        include_receiver(thread_receiver(n, at), low, high);
    }
    find_cell_lights(low, high);
    uvec2 cursor = uvec2(0u);
    for (uint index; next_cell_light(cursor, index);) {
        light = OWN.pixels.local_lights.at[index];
        mark_samples(samples, has(OWN.pixels.local_flags, MAP_RECEIVER_MASK), u.rules.local_dilation);
    }
}
