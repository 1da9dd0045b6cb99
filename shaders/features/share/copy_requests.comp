#version 460
// Gives a follower the request bits and receiver masks that its leader marked on one map.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void copy_mip_view(uint leader, uint mip_view, uint words, bool masked) {
    uint mip = mip_view % MAP_MIPS;
    uint bits = request_bits_of(table_of(mip_view), mip);
    uint masks = masks_of(table_of(mip_view), mip) / 2u;
    for (uint i = LANE; i < words; i += LANES) {
        uint word = uniforms[leader].paging.request_bits.at[bits + i];
        if (word == 0u)
            continue;
        u.paging.request_bits.at[bits + i] = word;
        for (uint left = masked ? word & (NONE / 3u * REQUEST_PIXEL) : 0u; left != 0u; left &= left - 1u) {
            uint page = masks + i * 16u + uint(findLSB(left)) / 2u;
            AS(PairArray, u.paging.receiver_masks).at[page] =
                AS(PairArray, uniforms[leader].paging.receiver_masks).at[page];
        }
    }
}

void main() {
    uint map = group_index();
    if (map >= unless_halted(u.target.map_count) || CONTROL.marked_by == 0u)
        return;
    // lavapipe makes the loads below even for a group that has returned, so the index must stay in range.
    uint leader = max(CONTROL.marked_by, 1u) - 1u;
    for (uint mip = u.target.maps.at[map].first_mip; mip < u.target.maps.at[map].mip_end; mip++) {
        uint mip_view = map * MAP_MIPS + mip;
        uint requests = uniforms[leader].paging.view_requests.at[mip_view].count;
        copy_mip_view(leader, mip_view, requests != 0u ? table_words(mip) / 16u : 0u,
                      has(u.target.maps.at[map].flags, MAP_RECEIVER_MASK));
        if (LANE == 0u)
            u.paging.view_requests.at[mip_view].count = requests;
    }
}
