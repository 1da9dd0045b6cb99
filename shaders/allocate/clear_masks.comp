#version 460
// Empties a requested page's receiver mask for the next frame. No other page has one.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "allocate/receiver_mask.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_REQUESTS))
        return;
    RequestedPage requested = ITEMS(RequestedPageArray, QUEUE_REQUESTS)[thread_index()];
    if (has(u.target.maps.at[requested.mip_view / MAP_MIPS].flags, MAP_RECEIVER_MASK))
        RECEIVER_MASKS[mask_index(table_of(requested.mip_view), requested)] = uvec2(0u);
}
