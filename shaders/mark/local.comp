#version 460
// Asks for the pages of local lights that a grid of camera samples needs (3.5).
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "mark/receiver.glsl"

#include "mark/light_grid.glsl"
#include "mark/lights.glsl"
#include "mark/request.glsl"

void mark(LocalLight light, Receiver receiver, float global_factor, uvec2 at) {
    vec3 from_light = receiver.position - light.position;
    uint face;
    vec3 on_map = on_face(light, from_light, face);
    uint mip = local_mip_of(light, on_map.z, receiver.pixel_size * dynamic_bias_factor(receiver, global_factor));
    MapPoint point = local_point(light, face, on_map, mip);
    if (reaches(light, from_light) && needs_shadow(receiver, -from_light))
        request_around(point.level, point.table, point.texel, has(u.local_flags, MAP_RECEIVER_MASK),
                       u.rules.local_dilation, at);
}

// `arguments.index` is 1 for the froxels' corners.
void main() {
    float global_factor = u.paging.feedback.at[0].factor;
    bool stopped = halted();
    Receiver receivers[THREAD_SAMPLES];
    vec3 low = vec3(1e30);
    vec3 high = vec3(-1e30);
    [[unroll]] for (uint n = 0u; n < THREAD_SAMPLES; n++) {
        receivers[n] = receiver_at(thread_sample(n));
        if (arguments.index != 0u)
            receivers[n] = froxel_corner(receivers[n], thread_sample(n));
        if (receivers[n].lit && !stopped) {
            low = min(low, receivers[n].position);
            high = max(high, receivers[n].position);
        }
    }
    find_cell_lights(low, high);
    uvec2 cursor = uvec2(0u);
    for (uint index = next_cell_light(cursor); index != NONE; index = next_cell_light(cursor)) {
        LocalLight light = u.local_lights.at[index];
        [[unroll]] for (uint n = 0u; n < THREAD_SAMPLES; n++)
            mark(light, receivers[n], global_factor, thread_sample(n));
    }
}
