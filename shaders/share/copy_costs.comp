#version 460
// Tells a follower's policies what its pages would have cost to draw, as policy/measure.comp does for its leader's.
#include "common/kernel.glsl"

#include "share/peers.glsl"

void main() {
    uint own = u.sharing.own;
    uint leader = ROLE(own, SHARED_DRAWING).leader;
    for (uint late = 0u; late < unless_halted(leader == own ? 0u : 2u); late++) {
        uint queue = QUEUE_ITEMS + late * QUEUES_PER_PASS;
        ItemArray items = AS(ItemArray, TARGET_OF(leader).queue_items[queue]);
        uint end = TARGET_OF(leader).control.at[0].queues[queue].count;
        for (uint i = thread_index(); i < end; i += arguments.index) {
            Item item = items.at[i];
            if (item.surface % 2u != LAYER_STATIC)
                continue;
            uint slot = slot_of_request(own, TARGET_OF(leader).pages.at[item.surface / 2u].order);
            atomicAdd(u.policing.slots.at[slot].page.cost, GEOMETRY(ClusterArray)[item.cluster].triangle_count);
        }
    }
}
