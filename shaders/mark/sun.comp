#version 460
// Asks for the pages of one sun that a grid of camera samples needs (3.5).
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "mark/pixels.h"

OWN_UNIFORMS(Marking);

#include "mark/receiver.glsl"

#include "mark/lights.glsl"
#include "mark/request.glsl"

#include "mark/cell.glsl"

float global_factor;

MapPoint point_of(Receiver receiver) {
    return sun_request(receiver, global_factor);
}

void main() {
    global_factor = u.paging.feedback.at[0].factor;
    mark_samples(samples_to_mark(), has(clipmap.flags, MAP_RECEIVER_MASK), u.rules.sun_dilation);
}
