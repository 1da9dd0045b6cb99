#version 460
// Turns one mip view's request bits into requests, in address order, and clears the bits for the next frame.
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
        amount += bitCount(requested(u.paging.request_bits.at[bits + i]));
    uint total;
    uint next = u.paging.view_requests.at[mip_view].first + group_prefix(amount, total);
    for (uint i = share.x; i < share.y && amount != 0u; i++) {
        uint word = u.paging.request_bits.at[bits + i];
        u.paging.request_bits.at[bits + i] = 0u;
        for (uint left = requested(word); left != 0u; left &= left - 1u) {
            uint shift = uint(findLSB(left));
            uint index = i * 16u + shift / 2u;
            ivec2 page = ivec2(index & ((MAP_PAGES >> mip) - 1u), index >> (MAP_PAGES_SHIFT - mip));
            ITEMS(RequestedPageArray, QUEUE_REQUESTS)[next++] =
                RequestedPage(mip_view, pack_page(page), (word >> shift) & 3u, 0u);
        }
    }
}
