#version 460
// Gives a follower's page the static layer and the HZB that its leader drew. No counter depends on a cached dynamic
// layer, so that is left as it is.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    bool working;
    uint slot = ITEMS(WordArray, arguments.index)[group_item(arguments.index, working)];
    if (!working)
        return;
    uint leader = drawing_leader();
    uint source = slot_of_request(leader, PAGES[slot].order);
    QuadArray layer = AS(QuadArray, uniforms[leader].target.static_layer);
    uint copied = has(PAGES[slot].flags, WANTS_STATIC) ? PAGE_QUADS : 0u;
    for (uint i = LANE; i < copied; i += LANES)
        AS(QuadArray, u.target.static_layer).at[slot * PAGE_QUADS + i] = layer.at[source * PAGE_QUADS + i];
    QuadArray hzb = AS(QuadArray, uniforms[leader].target.hzb);
    for (uint i = LANE; i < (rule(RULE_BUILD_HZB) ? HZB_WORDS / 4u : 0u); i += LANES)
        AS(QuadArray, u.target.hzb).at[hzb_of(slot, 0u) / 4u + i] = hzb.at[hzb_of(source, 0u) / 4u + i];
}
