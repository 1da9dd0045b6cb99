#version 460
// Clears one layer of a page, or seeds its dynamic layer from the static one (4.8).
#include "common/kernel.glsl"

void main() {
    bool working;
    uint job = ITEMS(WordArray, QUEUE_CLEARS)[group_item(QUEUE_CLEARS, working)];
    uint quads = working ? PAGE_QUADS : 0u;
    uint first = (job >> 2) * PAGE_QUADS;
    bool seed = has(job, 1u);
    QuadArray layer = EITHER(QuadArray, has(job, LAYER_STATIC << 1), u.target.static_layer, u.target.dynamic_layer);
    for (uint i = LANE; i < (seed ? quads : 0u); i += LANES)
        layer.at[first + i] = AS(QuadArray, u.target.static_layer).at[first + i];
    for (uint i = LANE; i < (seed ? 0u : quads); i += LANES)
        layer.at[first + i] = uvec4(0u);
}
