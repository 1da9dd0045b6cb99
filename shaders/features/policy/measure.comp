#version 460
// Adds the triangles that were drawn into each layer to its page's costs. A thread takes `arguments.index` jobs.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/policy/facts.h"

OWN_UNIFORMS(FactUniforms);

void main() {
    uint leader = drawing_leader();
    uint queue = of_this_pass(QUEUE_RASTER_JOBS);
    uint first = group_index() * LANES * arguments.index;
    uint end =
        min(first + LANES * arguments.index, unless_halted(uniforms[leader].target.control.at[0].queue_counts[queue]));
    for (uint i = first + LANE; i < end; i += LANES) {
        RasterJob job = AS(RasterJobArray, uniforms[leader].target.queue_items[queue]).at[i];
        bool is_static = job.page_layer % 2u == LAYER_STATIC;
        if (!is_static && OWN.measures_dynamic == 0u)
            continue;
        uint slot = slot_of_request(configuration, uniforms[leader].target.pages.at[job.page_layer / 2u].order);
        uint triangles = GEOMETRY(ClusterArray)[job.cluster].triangle_count;
        if (is_static)
            atomicAdd(OWN.facts.at[slot].page.cost, triangles);
        else
            atomicAdd(OWN.facts.at[slot].page.dynamic_cost, triangles);
    }
}
