#version 460
// Adds the triangles that were drawn into each static layer to its page's cost.
#include "common/kernel.glsl"

void main() {
    uint queue = of_this_pass(QUEUE_ITEMS);
    for (uint i = thread_index(); i < queue_length(queue); i += arguments.index) {
        Item item = ITEMS(ItemArray, queue)[i];
        if (item.surface % 2u == LAYER_STATIC)
            atomicAdd(u.policing.slots.at[item.surface / 2u].page.cost,
                      GEOMETRY(ClusterArray)[item.cluster].triangle_count);
    }
}
