// Colours as 0xRRGGBB, and the fixed point in which a pixel sums its lights.

#define SUM_UNIT 4096.0

vec3 unpack_colour(uint word) {
    return vec3((uvec3(word) >> uvec3(16, 8, 0)) & 255u) * (1.0 / 255.0);
}

uint pack_colour(vec3 colour) {
    uvec3 bytes = uvec3(clamp(colour, 0.0, 1.0) * 255.0 + 0.5);
    return bytes.r << 16 | bytes.g << 8 | bytes.b;
}

vec3 swatch(uint index) {
    return unpack_colour(OWN.shading.palette.at[min(index, OWN.shading.swatches - 1u)]);
}

uint cache_swatch(uint slot) {
    uint flags = REQUESTS[PAGES[slot].order].flags;
    return has(flags, REQUEST_REDRAW_STATIC)    ? SWATCH_REDRAWN
           : has(flags, REQUEST_REDRAW_DYNAMIC) ? SWATCH_STATIC_ONLY
                                                : SWATCH_CACHED;
}
