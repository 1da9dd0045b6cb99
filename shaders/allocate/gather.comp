#version 460
// Turns one level's request bits into requests, in address order, and clears the bits for the next frame.
#include "common/kernel.glsl"
#include "common/scan.glsl"
#include "common/tables.glsl"

uint requested(uint word) {
    return (word | word >> 1) & 0x55555555u;
}

void main() {
    bool working;
    uint mip_view = ITEMS(WordArray, QUEUE_REQUESTED_VIEWS)[group_item(QUEUE_REQUESTED_VIEWS, working)];
    uint mip = mip_view % MAP_MIPS;
    uint bits = request_bits_of(table_of(mip_view), mip);
    uvec2 share = share_of(working ? table_words(mip) / 16u : 0u);
    uint amount = 0u;
    for (uint i = share.x; i < share.y; i++)
        amount += bitCount(requested(TABLES[bits + i]));
    uint total;
    uint next = u.target.levels.at[mip_view].first_request + group_prefix(amount, total);
    for (uint i = share.x; i < share.y && amount != 0u; i++) {
        uint word = TABLES[bits + i];
        TABLES[bits + i] = 0u;
        for (uint left = requested(word); left != 0u; left &= left - 1u) {
            uint shift = uint(findLSB(left));
            uint index = i * 16u + shift / 2u;
            ivec2 page = ivec2(index & ((MAP_PAGES >> mip) - 1u), index >> (7u - mip));
            AS(QuadArray, u.target.queue_items[QUEUE_REQUESTS]).at[2u * next++] =
                uvec4(mip_view, pack_page(page), (word >> shift) & 3u, NONE);
        }
    }
}
