#version 460
// Tells a follower's policies what its pages would have cost to draw, as policy/measure.comp does for its leader's.
#include "common/kernel.glsl"

#include "features/share/peers.glsl"

void main() {
    uint own = u.sharing.own;
    uint leader = ROLE(own, SHARED_DRAWING).leader;
    for (uint post = 0u; post < unless_halted(leader == own ? 0u : 2u); post++) {
        uint queue = QUEUE_RASTER_JOBS + post * QUEUES_PER_PASS;
        RasterJobArray items = AS(RasterJobArray, TARGET_OF(leader).queue_items[queue]);
        uint end = TARGET_OF(leader).control.at[0].queues[queue].count;
        for (uint i = thread_index(); i < end; i += arguments.index) {
            RasterJob item = items.at[i];
            if (item.page_layer % 2u != LAYER_STATIC)
                continue;
            uint slot = slot_of_request(own, TARGET_OF(leader).pages.at[item.page_layer / 2u].order);
            atomicAdd(u.policing.slots.at[slot].page.cost, GEOMETRY(ClusterArray)[item.cluster].triangle_count);
        }
    }
}
