#version 460
// Gives a follower's page the static layer and the HZB that its leader drew. No counter depends on a cached dynamic
// layer, so that is left as it is.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "features/share/peers.glsl"

void main() {
    bool working = group_index() < unless_halted(u.sharing.peers.at[u.sharing.own].copied_pages.count);
    uint slot = ITEMS(WordArray, QUEUE_FINISHED_PAGES)[group_index() * uint(working)];
    if (!working)
        return;
    uint leader = ROLE(u.sharing.own, SHARED_DRAWING).leader;
    uint source = slot_of_request(leader, PAGES[slot].order);
    const uint quads = PAGE_TEXELS / 4u;
    QuadArray layer = AS(QuadArray, TARGET_OF(leader).static_layer);
    uint copied = has(PAGES[slot].flags, WANTS_STATIC) ? quads : 0u;
    for (uint i = LANE; i < copied; i += LANES)
        AS(QuadArray, u.target.static_layer).at[slot * quads + i] = layer.at[source * quads + i];
    QuadArray hzb = AS(QuadArray, TARGET_OF(leader).hzb);
    for (uint i = LANE; i < (rule(RULE_BUILD_HZB) ? HZB_WORDS / 4u : 0u); i += LANES)
        AS(QuadArray, u.target.hzb).at[hzb_of(slot, 0u) / 4u + i] = hzb.at[hzb_of(source, 0u) / 4u + i];
}
