// Sets up a triangle that is masked or not small. A solid one that fills much of its box is listed in the tiles that it
// touches. Any other, and any part whose tile's list is full, is drawn in spans.

// A span job of more samples than this is split into bands, so that no group runs much longer than the others.
#define BAND_SAMPLES 2048

const bool MASKS = (VARIANT & VARIANT_MASKS) != 0u;
const bool TILED = (VARIANT & VARIANT_TILED) != 0u;

bool touches(Triangle triangle, ivec4 rect) {
    int sides = 0;
    [[unroll]] for (int i = 0; i < 3; i++) {
        ivec3 edge = triangle.edges[i];
        sides |= edge.x * (edge.x > 0 ? rect.z : rect.x) + edge.y * (edge.y > 0 ? rect.w : rect.y) + edge.z;
    }
    return sides >= 0;
}

// A page's 4x4 tiles are numbered row by row.
ivec4 tile_samples(uint tile) {
    ivec2 corner = ivec2(tile & 3u, tile >> 2) << TILE_SHIFT;
    return ivec4(corner, corner + int(TILE_SIZE - 1u));
}

// A bit for each tile.
uint tiles_under(ivec4 bounds) {
    uvec4 tiles = uvec4(bounds) >> TILE_SHIFT;
    return (((2u << tiles.z) - (1u << tiles.x)) * 0x1111u) & ((16u << 4u * tiles.w) - (1u << 4u * tiles.y));
}

// Returns the tiles whose lists are full.
uint list_in_tiles(Triangle triangle, uint index, ivec4 bounds, uint tiles) {
    uint opened = 0u, full = 0u;
    for (; tiles != 0u; tiles &= tiles - 1u) {
        uint tile = uint(findLSB(tiles));
        uint bin = triangle.page_layer * PAGE_TILES + tile;
        if (!touches(triangle, intersect(bounds, tile_samples(tile))))
            continue;
        uint place = atomicAdd(BIN_COUNTS[bin], 1u);
        if (place < BIN_TRIANGLES)
            u.target.bins.at[bin * BIN_TRIANGLES + place] = index;
        opened |= uint(place == 0u) << tile;
        full |= uint(place >= BIN_TRIANGLES) << tile;
    }
    uint next = queue_reserve(of_this_pass(QUEUE_TILES), bitCount(opened));
    for (; opened != 0u && next != NONE; opened &= opened - 1u)
        ITEMS(WordArray, of_this_pass(QUEUE_TILES))[next++] = triangle.page_layer * PAGE_TILES + findLSB(opened);
    return full;
}

// At most this many of the page's samples.
float coverage(Vertex a, Vertex b, Vertex c, ivec4 bounds) {
    vec2 first = b.point - a.point;
    vec2 second = c.point - a.point;
    bool flat_enough = a.snaps && b.snaps && c.snaps;
    return min(float(area_of(bounds)), flat_enough ? abs(first.x * second.y - first.y * second.x) * 0.5 : 1e9);
}

// All but its part.
MaskedJob masked_job(Source source, uvec3 corners, Vertex a, Vertex b, Vertex c) {
    // The edge opposite each vertex gives its perspective-correct weight.
    float scale = power_of_two(-exponent_of(max(max3(abs(a.line)), max(max3(abs(b.line)), max3(abs(c.line))))));
    vec3 lines[3] = vec3[](cross3(b.line * scale, c.line * scale), cross3(c.line * scale, a.line * scale),
                           cross3(a.line * scale, b.line * scale));
    MaskedJob job;
    job.padding = uvec2(0u);
    [[unroll]] for (int i = 0; i < 3; i++) {
        job.weights[i] = vec3(lines[0][i], lines[1][i], lines[2][i]);
        job.uvs[i] = vertex_value(source.first_uv + corners[i]);
    }
    job.uvs[1] -= job.uvs[0];
    job.uvs[2] -= job.uvs[0];
    return job;
}

// `index` is its place in QUEUE_LARGE, which only tiles need.
void bin_triangle(uint index, Source source, uvec3 corners, Vertex a, Vertex b, Vertex c) {
    Triangle triangle;
    ivec4 bounds = set_up(source, a, b, c, triangle);
    if (is_empty(bounds) || !touches(triangle, bounds))
        return;
    if (TILED)
        ITEMS(LargeTriangleArray, of_this_pass(QUEUE_LARGE))[index].setup = triangle;

    uint tiles = tiles_under(bounds);
    float samples = coverage(a, b, c, bounds);
    bool masked = MASKS && has(source.material, MATERIAL_MASKED);
    bool tiled = TILED && !masked && samples >= float(frame.tiled_samples * bitCount(tiles));
    bool banded = !CPU && samples > float(BAND_SAMPLES);
    // Each part is a tile, or the row of tiles that it starts, or just the bounds.
    uint parts = tiled    ? list_in_tiles(triangle, index, bounds, tiles)
                 : banded ? (tiles >> findLSB(tiles) % 4) & 0x1111u
                          : 1u;
    ivec4 reach = tiled ? ivec4(0) : ivec4(0, 0, PAGE_SIZE, banded ? 0u : PAGE_SIZE);
    uint next = queue_reserve(of_this_pass(QUEUE_SPANS), masked ? 0u : bitCount(parts));
    if (MASKS) // one of the two is NONE, which is all ones
        next &= queue_reserve(of_this_pass(QUEUE_MASKED), masked ? bitCount(parts) : 0u);
    MaskedJob job;
    if (masked)
        job = masked_job(source, corners, a, b, c);
    for (; parts != 0u && next != NONE; parts &= parts - 1u, next++) {
        ivec4 rect = intersect(bounds, tile_samples(findLSB(parts)) + reach);
        job.part = SpanJob(triangle, pack_page(rect.xy) | pack_page(rect.zw) << 16,
                           source.material >> MATERIAL_MASK_SHIFT, uvec2(0u));
        if (masked)
            ITEMS(MaskedJobArray, of_this_pass(QUEUE_MASKED))[next] = job;
        else
            ITEMS(SpanJobArray, of_this_pass(QUEUE_SPANS))[next] = job.part;
    }
}
