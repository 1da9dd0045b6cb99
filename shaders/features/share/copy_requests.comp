#version 460
// Gives a follower the request bits and receiver masks that its leader marked on one map.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "features/share/peers.glsl"

void copy_level(uint leader, uint mip_view, uint words, bool masked) {
    uint mip = mip_view % MAP_MIPS;
    uint bits = request_bits_of(table_of(mip_view), mip);
    uint masks = masks_of(table_of(mip_view), mip) / 2u;
    WordArray from = TARGET_OF(leader).tables;
    for (uint i = LANE; i < words; i += LANES) {
        uint word = from.at[bits + i];
        if (word == 0u)
            continue;
        TABLES[bits + i] = word;
        for (uint left = masked ? word & 0xaaaaaaaau : 0u; left != 0u; left &= left - 1u) {
            uint page = masks + i * 16u + uint(findLSB(left)) / 2u;
            AS(PairArray, u.target.tables).at[page] = AS(PairArray, from).at[page];
        }
    }
}

void main() {
    uint leader = ROLE(u.sharing.own, SHARED_MARKING).leader;
    uint map = group_index();
    uint end = unless_halted(leader == u.sharing.own ? 0u : u.target.maps.at[map].mip_end);
    for (uint mip = u.target.maps.at[map].first_mip; mip < end; mip++) {
        uint mip_view = map * MAP_MIPS + mip;
        uint requests = TARGET_OF(leader).levels.at[mip_view].request_count;
        copy_level(leader, mip_view, requests != 0u ? table_words(mip) / 16u : 0u,
                   has(u.target.maps.at[map].flags, MAP_RECEIVER_MASK));
        if (LANE == 0u)
            u.target.levels.at[mip_view].request_count = requests;
    }
}
