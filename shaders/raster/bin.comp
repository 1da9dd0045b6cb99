#version 460
// Sets up a large triangle and lists it in the tiles that it touches. A tile whose list is full is drawn here instead.
#include "common/kernel.glsl"

#include "raster/source.glsl"

#include "raster/setup.glsl"
#include "raster/write.glsl"

bool touches(Triangle triangle, ivec4 rect) {
    int sides = 0;
    [[unroll]] for (int i = 0; i < 3; i++) {
        ivec3 edge = triangle.edges[i];
        sides |= edge.x * (edge.x > 0 ? rect.z : rect.x) + edge.y * (edge.y > 0 ? rect.w : rect.y) + edge.z;
    }
    return sides >= 0;
}

ivec4 tile_samples(ivec4 bounds, ivec2 tile) {
    return ivec4(max(bounds.xy, tile << TILE_SHIFT), min(bounds.zw, (tile << TILE_SHIFT) + int(TILE_SIZE - 1u)));
}

void main() {
    uint queue = of_this_pass(QUEUE_LARGE);
    uint index = thread_index();
    if (index >= queue_length(queue))
        return;
    uvec2 from = ITEMS(LargeTriangleArray, queue)[index].source;
    Source source = source_of(ITEMS(ItemArray, of_this_pass(QUEUE_ITEMS))[from.x]);
    uvec3 corners = corners_of(source, from.y);
    Triangle triangle;
    ivec4 bounds = set_up(source, vertex_of(source, corners.x), vertex_of(source, corners.y),
                          vertex_of(source, corners.z), triangle);
    ITEMS(LargeTriangleArray, queue)[index].setup = triangle;

    // A bit for each of the page's 4x4 tiles.
    uint opened = 0u, full = 0u;
    ivec4 tiles = bounds >> TILE_SHIFT;
    for (ivec2 tile = tiles.xy; tile.y <= tiles.w; tile = tile.x < tiles.z ? ivec2(tile.x + 1, tile.y) : ivec2(tiles.x, tile.y + 1)) {
        uint number = uint(tile.y * 4 + tile.x);
        uint bin = source.surface * PAGE_TILES + number;
        if (!touches(triangle, tile_samples(bounds, tile)))
            continue;
        uint place = RESOLVE ? BIN_TRIANGLES : atomicAdd(u.target.bin_counts.at[bin], 1u);
        if (place < BIN_TRIANGLES)
            u.target.bins.at[bin * BIN_TRIANGLES + place] = index;
        opened |= uint(place == 0u) << number;
        full |= uint(place >= BIN_TRIANGLES) << number;
    }
    uint next = queue_reserve(of_this_pass(QUEUE_TILES), bitCount(opened));
    for (; opened != 0u && next != NONE; opened &= opened - 1u)
        ITEMS(WordArray, of_this_pass(QUEUE_TILES))[next++] = source.surface * PAGE_TILES + findLSB(opened);
    uint covered = 0u;
    for (; full != 0u; full &= full - 1u)
        covered += scatter(triangle, source.surface, tile_samples(bounds, ivec2(findLSB(full) & 3, findLSB(full) >> 2)));
    count_in_pass(COUNTER_WORK_TEXELS, covered);
}
