// Reads memory by address through texel buffers. Nothing calls this: on drivers where it is faster, the host rewrites
// every load to use it (src/old_lavapipe/heaps.h).

layout(constant_id = 2) const uint HEAP_COUNT = 0u;
layout(binding = 1, rgba32ui) uniform uimageBuffer heap_texels[4];

uvec2 heap_addresses[4] = heap_starts;

#define FETCH_FROM(heap) \
    if (heap < HEAP_COUNT) { \
        uint offset = address.x - heap_addresses[heap].x; \
        bool here = HEAP_COUNT == 1u || \
                    (address.y - uint(address.x < offset) == heap_addresses[heap].y && offset < 0x80000000u); \
        quad = mix(quad, imageLoad(heap_texels[heap], int((offset >> 4) + step)), bvec4(here)); \
    }

uvec4 fetch_aligned(const uvec2 address, const uint step) {
    uvec4 quad = uvec4(0u);
    FETCH_FROM(0u)
    FETCH_FROM(1u)
    FETCH_FROM(2u)
    FETCH_FROM(3u)
    return quad;
}

// The four words that start `quads` times 16 bytes past an address, for each alignment that it may have.
uvec4 fetch_16(const uvec2 address, const uint quads) {
    return fetch_aligned(address, quads);
}

uvec4 fetch_8(const uvec2 address, const uint quads) {
    uvec4 low = fetch_aligned(address, quads);
    uvec4 high = fetch_aligned(address, quads + 1u);
    return mix(low, uvec4(low.zw, high.xy), bvec4(address.x & 8u));
}

uvec4 fetch_4(const uvec2 address, const uint quads) {
    uvec4 low = fetch_aligned(address, quads);
    uvec4 high = fetch_aligned(address, quads + 1u);
    uvec4 even = mix(low, uvec4(low.zw, high.xy), bvec4(address.x & 8u));
    return mix(even, uvec4(even.yzw, mix(high.x, high.z, bool(address.x & 8u))), bvec4(address.x & 4u));
}

// Keeps the compiler from dropping them.
uvec4 never_fetched = HEAP_COUNT > 4u ? fetch_16(uvec2(0u), 0u) + fetch_8(uvec2(0u), 0u) + fetch_4(uvec2(0u), 0u)
                                      : uvec4(0u);
