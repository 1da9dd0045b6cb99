#version 460
// Looks a fragment up in the page table and writes its depth with an atomic max.
#define LIST_ENTRY 0u // there is only one configuration
#include "common/bindings.glsl"
#include "common/tables.glsl"

#include "raster/alpha.glsl"
#include "raster/hardware.glsl"

const bool MASKS = (VARIANT & VARIANT_MASKS) != 0u;

layout(location = 0) flat in uvec4 target;
layout(location = 1) in vec4 varyings;
layout(location = 2) flat in uint material;

void main() {
    ivec4 window = window_pages(target.z);
    ivec2 texel = ivec2(gl_FragCoord.xy);
    ivec2 page = window.xy + (texel >> PAGE_SHIFT);
    if (any(greaterThan(page, window.zw)) || !has(target.w, bit_of_page(target.z, page)))
        discard;
    if (MASKS && has(material, MATERIAL_MASKED) &&
        passes_alpha(GEOMETRY(AlphaMaskArray)[material >> MATERIAL_MASK_SHIFT], varyings.yyyy, varyings.zzzz,
                     varyings.wwww)
                .x == 0u)
        discard;
    uint slot = slot_of_entry(PAGE_TABLES[entry_index(target.x, target.y, target.y >> 16, page)]);
    uint flags = target.w >> 4;
    float depth = clamp(has(flags, DRAW_PERSPECTIVE) ? gl_FragCoord.z : varyings.x, MIN_DEPTH, 1.0);
    uvec2 at = uvec2(texel) % PAGE_SIZE;
    WordArray layer = EITHER(WordArray, has(flags, DRAW_DYNAMIC), u.target.dynamic_layer, u.target.static_layer);
    atomicMax(layer.at[slot * PAGE_TEXELS + at.y * PAGE_SIZE + at.x], floatBitsToUint(depth));
}
