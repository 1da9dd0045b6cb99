#version 460
// A group owns one tile and keeps its samples in registers while it draws the tile's large triangles, so it needs no
// atomics. Eight threads lie across it, each 4 samples wide.
#include "common/kernel.glsl"

#include "raster/write.glsl"

const uint ROWS = TILE_SIZE * 8u / LANES;

uvec4 depths[ROWS];
uvec4 payloads[ROWS];

// Returns how many of this thread's samples are covered. It computes what covers() does.
uint draw(Triangle triangle, ivec2 corner) {
    ivec4 x = corner.x + ivec4(0, 1, 2, 3);
    ivec4 sides[3];
    [[unroll]] for (int i = 0; i < 3; i++) {
        sides[i] = triangle.edges[i].x * x + (triangle.edges[i].y * corner.y + triangle.edges[i].z);
    }
    vec4 across = vec4(x) * triangle.plane.x;
    uvec4 covered = uvec4(0u);
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        vec4 depth = (triangle.plane.z + triangle.plane.y * float(corner.y + int(row))) + across;
        ivec4 bits = floatBitsToInt(within_range(triangle, depth));
        uvec4 inside = uvec4(~(sides[0] | sides[1] | sides[2] | (floatBitsToInt(1.0) - bits)) >> 31);
        uvec4 written = uvec4(bits) & inside;
        if (CAMERA) {
            uvec4 offered = triangle.payload & inside;
            uvec4 kept = mix(payloads[row], max(payloads[row], offered), equal(written, depths[row]));
            payloads[row] = mix(kept, offered, greaterThan(written, depths[row]));
        }
        depths[row] = max(depths[row], written);
        covered -= inside;
        [[unroll]] for (int i = 0; i < 3; i++) {
            sides[i] += triangle.edges[i].y;
        }
    }
    return covered.x + covered.y + covered.z + covered.w;
}

void load_row(QuadArray layer, uint quad, const uint row) {
    if (!CAMERA) {
        depths[row] = layer.at[quad];
        return;
    }
    uvec4 left = layer.at[2u * quad];
    uvec4 right = layer.at[2u * quad + 1u];
    payloads[row] = uvec4(left.xz, right.xz);
    depths[row] = uvec4(left.yw, right.yw);
}

void store_row(QuadArray layer, uint quad, uvec4 depth, uvec4 payload) {
    if (!CAMERA) {
        layer.at[quad] = depth;
        return;
    }
    layer.at[2u * quad] = uvec4(payload.x, depth.x, payload.y, depth.y);
    layer.at[2u * quad + 1u] = uvec4(payload.z, depth.z, payload.w, depth.w);
}

void main() {
    bool working;
    uint bin = ITEMS(WordArray, of_this_pass(QUEUE_TILES))[group_item(of_this_pass(QUEUE_TILES), working)];
    uint listed = min(BIN_COUNTS[bin], BIN_TRIANGLES);
    barrier();
    if (!working)
        return;
    if (LANE == 0u)
        BIN_COUNTS[bin] = 0u;

    uint page_layer = bin / PAGE_TILES;
    ivec2 corner = ivec2(uvec2(bin & 3u, (bin >> 2) & 3u) * TILE_SIZE + uvec2(LANE % 8u * 4u, LANE / 8u * ROWS));
    uint first = ((page_layer >> 1) * PAGE_TEXELS + uint(corner.y) * PAGE_SIZE + uint(corner.x)) / 4u;
    QuadArray layer = AS(QuadArray, layer_of(page_layer));
    // All loads come first, so that a processor waits for their cache misses together.
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        load_row(layer, first + row * (PAGE_SIZE / 4u), row);
    }
    uint covered = 0u;
    // A queued tile lists at least one triangle. With the test at the top, lavapipe would follow the entry after the
    // last.
    uint i = 0u;
    do {
        uint index = u.target.bins.at[bin * BIN_TRIANGLES + i];
        covered += draw(ITEMS(LargeTriangleArray, of_this_pass(QUEUE_LARGE))[index].setup, corner);
    } while (++i < listed);
    [[unroll]] for (uint row = 0u; row < ROWS; row++) {
        store_row(layer, first + row * (PAGE_SIZE / 4u), depths[row], payloads[row]);
    }
    count(COUNTER_WORK_TEXELS, covered);
}
