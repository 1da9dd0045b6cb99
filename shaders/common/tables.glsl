// Rectangles, page tables, flag pyramids and page HZBs. A rectangle is (low, high), inclusive.

#define PAGE_TABLES WordArray(page_tables_address).at
#define PYRAMIDS WordArray(pyramids_address).at
#define PAGES u.target.pages.at
#define REQUESTS u.paging.requests.at

// It stays empty when it is shifted to a mip or to pages.
const ivec4 EMPTY_RECT = ivec4(MAP_SIZE, MAP_SIZE, -1, -1);

bool is_empty(ivec4 rect) {
    return any(greaterThan(rect.xy, rect.zw));
}

ivec4 intersect(ivec4 a, ivec4 b) {
    return ivec4(max(a.xy, b.xy), min(a.zw, b.zw));
}

int area_of(ivec4 rect) {
    return is_empty(rect) ? 0 : (rect.z - rect.x + 1) * (rect.w - rect.y + 1);
}

// Row by row.
ivec2 nth_of(ivec4 rect, uint n) {
    uint width = uint(rect.z - rect.x + 1);
    // Exact for any rectangle within a page or a table, and far cheaper than an integer division.
    uint row = uint((float(n) + 0.5) * reciprocal(float(width)));
    return rect.xy + ivec2(n - row * width, row);
}

ivec4 texels_of(ivec4 pages) {
    return (pages << PAGE_SHIFT) + ivec4(0, 0, PAGE_SIZE - 1u, PAGE_SIZE - 1u);
}

// The part of a rectangle of texels that lies on a page, from the page's corner.
ivec4 within_page(ivec4 rect, ivec2 page) {
    return clamp(rect - (page.xyxy << PAGE_SHIFT), 0, int(PAGE_SIZE) - 1);
}

uvec2 pack_rect(ivec4 rect) {
    return uvec2(rect.xz | rect.yw << 16);
}

ivec4 unpack_rect(uvec2 words) {
    return ivec4(words.x & 0xffffu, words.x >> 16, words.y & 0xffffu, words.y >> 16);
}

uint pack_page(ivec2 page) {
    return uint(page.x | page.y << 8);
}

ivec2 unpack_page(uint word) {
    return ivec2(word & 255u, (word >> 8) & 255u);
}

// A rectangle of pages is stored as (MAP_PAGES - low, high + 1), so that zeros are empty and it grows by atomic max.
ivec4 unpack_page_rect(uvec4 stored) {
    return ivec4(ivec2(MAP_PAGES) - ivec2(stored.xy), ivec2(stored.zw) - 1);
}

#define GROW_PAGE_RECT(rect, page) \
    { \
        uvec4 grown = uvec4(ivec2(MAP_PAGES) - page, page + 1); \
        for (int side = 0; side < 4; side++) \
            if (rect[side] < grown[side]) \
                atomicMax(rect[side], grown[side]); \
    }

uint table_of(uint mip_view) {
    uint map = mip_view / MAP_MIPS;
    return table_of_mip(u.target.maps.at[map].storage, u.target.maps.at[map].storage_halves, mip_view % MAP_MIPS);
}

uint wrap_of(ivec2 window) {
    return pack_page(window & int(MAP_PAGES - 1u));
}

uint entry_index(uint table, uint wrap, uint mip, ivec2 page) {
    uint side = MAP_PAGES >> mip;
    uvec2 at = uvec2(page + unpack_page(wrap)) & (side - 1u);
    return table + at.y * side + at.x;
}

// NONE unless the page is mapped or retained.
uint slot_of_entry(uint entry) {
    return (entry & ENTRY_KIND) == ENTRY_RESIDENT ? entry & ~ENTRY_KIND : NONE;
}

// The byte of a pyramid whose cell, 2^height pages wide, holds `page`.
uint pyramid_byte(uint mip, uint height, ivec2 page) {
    uint side = MAP_PAGES >> mip;
    uint cells = side >> height;
    uvec2 cell = uvec2(page) >> height;
    return cells_below(side, height) + cell.y * cells + cell.x;
}

uint pyramid_flags(uint pyramid, uint index) {
    return (PYRAMIDS[pyramid + index / 4u] >> (index % 4u * 8u)) & 255u;
}

// At least the flags of every page in the rectangle, from 2x2 cells. A smaller rectangle never has more.
uint flags_in(uint table, uint mip, ivec4 pages) {
    ivec2 span = pages.zw - pages.xy;
    int height = max(findMSB(max(span.x, span.y)), 0);
    height += int(any(greaterThan((pages.zw >> height) - (pages.xy >> height), ivec2(1))));
    uint pyramid = pyramid_of(table, mip);
    return pyramid_flags(pyramid, pyramid_byte(mip, height, pages.xy)) |
           pyramid_flags(pyramid, pyramid_byte(mip, height, pages.zy)) |
           pyramid_flags(pyramid, pyramid_byte(mip, height, pages.xw)) |
           pyramid_flags(pyramid, pyramid_byte(mip, height, pages.zw));
}

// The bits of a receiver mask under a rectangle of a page's texels.
uvec2 mask_of(ivec4 rect) {
    uvec4 cells = uvec4(rect) >> MASK_CELL_SHIFT;
    uint columns = ((2u << cells.z) - (1u << cells.x)) * 0x01010101u;
    uint rows = (2u << cells.w) - (1u << cells.y);
    return ((uvec2(rows & 15u, rows >> 4) * 0x00204081u) & 0x01010101u) * 255u & columns;
}

uint hzb_of(uint slot, uint merged) {
    return (merged * u.target.slot_count + slot) * HZB_WORDS;
}

uint hzb_mip_start(int height) {
    return cells_below(HZB_SIDE, uint(height));
}

// Whether everything under a rectangle of a page's texels is nearer than `nearest`.
bool is_occluded(uint hzb, ivec4 rect, float nearest) {
    ivec4 cells = rect >> HZB_CELL_SHIFT;
    int height = max(findMSB(max(cells.z - cells.x, cells.w - cells.y)) - 1, 0);
    cells >>= height;
    uint start = hzb + hzb_mip_start(height);
    uint depth = floatBitsToUint(clamp(nearest, 0.0, 1.0));
    ivec2 cell = cells.xy;
    while (cell.y <= cells.w && u.target.hzb.at[start + uint(cell.y * int(HZB_SIDE >> height) + cell.x)] > depth)
        cell = cell.x < cells.z ? ivec2(cell.x + 1, cell.y) : ivec2(cells.x, cell.y + 1);
    return cell.y > cells.w;
}

// Whose slot serves a request of this frame. Configurations that share their drawing have the same requests.
uint slot_of_request(uint whose, uint request) {
    return uniforms[whose].paging.requests.at[request].slot;
}
