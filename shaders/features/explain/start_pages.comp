#version 460
// Gives each request an empty record for the later passes to fill, and finds the spots of a page that was redrawn.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "common/attribution.h"

OWN_UNIFORMS(AttributionUniforms);

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_REQUESTS))
        return;
    Request request = REQUESTS[index];
#define RECORD OWN.page_work.at[index]
    RECORD.layers[0] = RECORD.layers[1] = Work(uvec2(0u), 0u);
    RECORD.mip_view = request.mip_view;
    RECORD.page = request.page;
    if (request.slot == NONE || (request.cause == NONE && !has(request.flags, REQUEST_FINISH)))
        return;
    for (uint spot = 0u; spot < SPOT_COUNT; spot++) {
        uint nearest = 0u;
        [[unroll]] for (uint i = 0u; i < SPOT_COUNT; i++) {
            uint texel = spot_texel(spot, i, 2u) * PAGE_SIZE + spot_texel(spot, i, 0u);
            uint depth = u.target.dynamic_layer.at[request.slot * PAGE_TEXELS + texel];
            bool dynamic = !has(request.flags, REQUEST_REDRAW_STATIC) &&
                           depth > u.target.static_layer.at[request.slot * PAGE_TEXELS + texel];
            nearest =
                max(nearest, flag_if(depth != 0u, flag_if(dynamic, SPOT_DYNAMIC) | (depth & ~(SPOT_COUNT - 1u)) | i));
        }
        RECORD.spots[spot] = nearest;
    }
}
