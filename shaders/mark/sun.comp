#version 460
// Asks for the pages of one sun that a grid of camera samples needs (3.5).
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "mark/receiver.glsl"

#include "mark/lights.glsl"
#include "mark/request.glsl"

// `arguments.index` is 1 for the froxels' corners.
void main() {
    float global_factor = u.paging.feedback.at[0].factor;
    uint steps = unless_halted(THREAD_SAMPLES);
    for (uint n = 0u; n < steps; n++) {
        uvec2 at = thread_sample(n);
        Receiver receiver = receiver_at(at);
        if (arguments.index != 0u)
            receiver = froxel_corner(receiver, at);
        int level = sun_level_of(receiver, dynamic_bias_factor(receiver, global_factor));
        MapPoint point = sun_point(receiver.position, level);
        if (point.level != NONE && needs_shadow(receiver, -u.sun.axes[2]))
            request_around(point.level, point.table, point.texel, has(u.sun.flags, MAP_RECEIVER_MASK),
                           u.rules.sun_dilation, at);
    }
}
