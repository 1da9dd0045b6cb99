// Tests samples against a triangle, and writes them with atomics.

const bool RESOLVE = (VARIANT & VARIANT_RESOLVE) != 0u;

#ifdef WIDE_ATOMICS
SHARED_ARRAY(WideArray, uint64_t, 8);
#endif

WordArray layer_of(uint surface) {
    return EITHER(WordArray, !CAMERA && has(surface, LAYER_STATIC), u.target.static_layer, u.target.dynamic_layer);
}

// Among camera samples of equal depth the greatest payload wins, whatever the order.
void write_sample(uint surface, ivec2 at, float depth, uint payload) {
    uint index = (surface >> 1) * PAGE_TEXELS + uint(at.y) * PAGE_SIZE + uint(at.x);
    uint bits = floatBitsToUint(depth);
    WordArray layer = layer_of(surface);
#ifdef WIDE_ATOMICS
    atomicMax(AS(WideArray, layer).at[index], uint64_t(bits) << 32 | uint64_t(payload));
#else
    if (!RESOLVE)
        atomicMax(layer.at[CAMERA ? 2u * index + 1u : index], bits);
    else if (layer.at[2u * index + 1u] == bits)
        atomicMax(layer.at[2u * index], payload);
#endif
}

bool covers(Triangle triangle, ivec2 at, out float depth) {
    int sides = 0;
    [[unroll]] for (int i = 0; i < 3; i++)
        sides |= triangle.edges[i].x * at.x + triangle.edges[i].y * at.y + triangle.edges[i].z;
    depth = (triangle.plane.z + triangle.plane.y * float(at.y)) + triangle.plane.x * float(at.x);
    depth = clamp(depth, triangle.depth_range.x, triangle.depth_range.y);
    return sides >= 0 && depth <= 1.0;
}

// Returns how many samples of `bounds` are covered. One loop, so that threads with different shapes stay in step.
uint scatter(Triangle triangle, uint surface, ivec4 bounds) {
    uint covered = 0u;
    for (ivec2 at = bounds.xy; at.y <= bounds.w; at = at.x < bounds.z ? ivec2(at.x + 1, at.y) : ivec2(bounds.x, at.y + 1)) {
        float depth;
        if (covers(triangle, at, depth)) {
            write_sample(surface, at, depth, triangle.payload);
            covered++;
        }
    }
    return covered;
}
