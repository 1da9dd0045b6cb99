// Writes page requests. Bits are only ever set, so the order of threads does not show.

uvec2 request_bits_address = uvec2(u.paging.request_bits);
uvec2 masks_address = uvec2(u.paging.receiver_masks);

// These two give a word of the table storage, and a bit in it.
uvec2 request_bit(uint table, uint mip, uvec2 page, uint kind) {
    uint index = page.y * (MAP_PAGES >> mip) + page.x;
    return uvec2(request_bits_of(table, mip) + index / 16u, kind << (index % 16u * 2u));
}

uvec2 mask_bit(uint table, uint mip, uvec2 texel) {
    uvec2 page = texel >> PAGE_SHIFT;
    uvec2 cell = (texel >> MASK_CELL_SHIFT) & 7u;
    return uvec2(masks_of(table, mip) + (page.y * (MAP_PAGES >> mip) + page.x) * 2u + cell.y / 4u,
                 1u << (cell.y % 4u * 8u + cell.x));
}

void request_page(uint mip_view, uint table, uvec2 page, uint kind) {
    uvec2 bit = request_bit(table, mip_view % MAP_MIPS, page, kind);
    // Whoever sets the first of a page's two bits counts the page.
    if (!has(atomicOr(WordArray(request_bits_address).at[bit.x], bit.y),
             bit.y / kind * (REQUEST_COARSE | REQUEST_PIXEL)))
        atomicAdd(u.paging.view_requests.at[mip_view].count, 1u);
}
