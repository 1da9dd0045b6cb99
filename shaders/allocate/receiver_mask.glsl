// A requested page's receiver mask, on a map that has them.

#define RECEIVER_MASKS AS(PairArray, u.paging.receiver_masks).at

uint mask_index(uint table, RequestedPage requested) {
    uint mip = requested.mip_view % MAP_MIPS;
    ivec2 page = unpack_page(requested.page);
    return masks_of(table, mip) / 2u + page.y * (MAP_PAGES >> mip) + page.x;
}
