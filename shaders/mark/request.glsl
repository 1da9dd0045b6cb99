// Writes page requests. Bits are only ever set, so the order of threads does not show.

void request_page(uint level, uint table, uvec2 page, uint kind) {
    uint mip = level % MAP_MIPS;
    uint index = page.y * (MAP_PAGES >> mip) + page.x;
    uint word = requests_of_level(table, mip) + index / 16u;
    uint shift = index % 16u * 2u;
    if (!has(TABLES[word], kind << shift) && !has(atomicOr(TABLES[word], kind << shift), 3u << shift))
        atomicAdd(u.target.levels.at[level].request_count, 1u);
}

void request_texel(uint level, uint table, uvec2 texel, bool masked) {
    uint mip = level % MAP_MIPS;
    uvec2 page = texel >> PAGE_SHIFT;
    uvec2 cell = (texel >> 4) & 7u;
    uint word = masks_of_level(table, mip) + (page.y * (MAP_PAGES >> mip) + page.x) * 2u + cell.y / 4u;
    uint bit = 1u << (cell.y % 4u * 8u + cell.x);
    // Only the first bit in a mask's word needs to go on to the page.
    if (!masked || (!has(TABLES[word], bit) && atomicOr(TABLES[word], bit) == 0u))
        request_page(level, table, page, REQUEST_PIXEL);
}

// Also asks for the pages within `border` texels along one diagonal, which `at` picks.
void request_around(uint level, uint table, vec2 texel, bool masked, float border, uvec2 at) {
    vec2 last = vec2((MAP_SIZE >> (level % MAP_MIPS)) - 1u);
    vec2 diagonal = vec2(border, has(at.x ^ at.y, 1u) ? border : -border);
    uvec2 center = uvec2(clamp(texel, vec2(0.0), last));
    uvec2 ahead = uvec2(clamp(texel + diagonal, vec2(0.0), last));
    uvec2 behind = uvec2(clamp(texel - diagonal, vec2(0.0), last));
    uint left = 1u | flag_if(ahead >> PAGE_SHIFT != center >> PAGE_SHIFT, 2u) |
                flag_if(behind >> PAGE_SHIFT != center >> PAGE_SHIFT, 4u);
    do {
        request_texel(level, table, has(left, 1u) ? center : has(left, 2u) ? ahead : behind, masked);
        left &= left - 1u;
    } while (left != 0u);
}

// A group takes a cell of 16x16 samples, and each of its 64 threads a column of 4.
#define CELL_SIZE 16u
#define THREAD_SAMPLES 4u

uvec2 thread_sample(uint n) {
    return gl_WorkGroupID.xy * CELL_SIZE + uvec2(LANE % CELL_SIZE, LANE / CELL_SIZE * THREAD_SAMPLES + n);
}
