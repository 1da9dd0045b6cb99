#version 460
// Adds the triangles that were drawn into each static layer to its page's cost.
#include "common/kernel.glsl"

void main() {
    uint queue = of_this_pass(QUEUE_RASTER_JOBS);
    for (uint i = thread_index(); i < queue_length(queue); i += arguments.index) {
        RasterJob item = ITEMS(RasterJobArray, queue)[i];
        if (item.page_layer % 2u == LAYER_STATIC)
            atomicAdd(u.policing.slots.at[item.page_layer / 2u].page.cost,
                      GEOMETRY(ClusterArray)[item.cluster].triangle_count);
    }
}
