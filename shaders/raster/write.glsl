// Tests samples against a triangle, and writes them with atomics.

#define BIN_COUNTS AS(WordArray, u.target.bin_counts[arguments.round]).at

const bool RESOLVE = (VARIANT & VARIANT_RESOLVE) != 0u;

#ifdef INT64_ATOMICS
SHARED_ARRAY(Int64Array, uint64_t, 8);
#endif

WordArray layer_of(uint page_layer) {
    return EITHER(WordArray, !CAMERA && has(page_layer, LAYER_STATIC), layer_addresses[LAYER_STATIC],
                  layer_addresses[LAYER_DYNAMIC]);
}

// Among camera samples of equal depth the greatest payload wins, whatever the order.
void write_sample(Triangle triangle, ivec2 at, float depth) {
    uint index = (triangle.page_layer >> 1) * PAGE_TEXELS + uint(at.y) * PAGE_SIZE + uint(at.x);
    uint bits = floatBitsToUint(depth);
    WordArray layer = layer_of(triangle.page_layer);
#ifdef INT64_ATOMICS
    atomicMax(AS(Int64Array, layer).at[index], uint64_t(bits) << 32 | uint64_t(triangle.payload));
#else
    if (!RESOLVE)
        atomicMax(layer.at[CAMERA ? 2u * index + 1u : index], bits);
    else if (layer.at[2u * index + 1u] == bits)
        atomicMax(layer.at[2u * index], triangle.payload);
#endif
}

// As integers, which gives the same since the range is positive, and spares a software driver its care for NaN.
vec4 within_range(Triangle triangle, vec4 depths) {
    ivec2 range = floatBitsToInt(triangle.depth_range);
    return intBitsToFloat(clamp(floatBitsToInt(depths), range.x, range.y));
}

// Of four samples in a row.
vec4 depths_at(Triangle triangle, vec4 x, int y) {
    vec4 depths = (triangle.plane.z + triangle.plane.y * float(y)) + triangle.plane.x * x;
    return within_range(triangle, depths);
}

float depth_at(Triangle triangle, ivec2 at) {
    return depths_at(triangle, vec4(at.x), at.y).x;
}

bool covers(Triangle triangle, ivec2 at, out float depth) {
    int sides = 0;
    [[unroll]] for (int i = 0; i < 3; i++) {
        sides |= triangle.edges[i].x * at.x + triangle.edges[i].y * at.y + triangle.edges[i].z;
    }
    depth = depth_at(triangle, at);
    return sides >= 0 && depth <= 1.0;
}
