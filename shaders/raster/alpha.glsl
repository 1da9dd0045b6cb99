// The alpha test, at the nearest texel.

// Without a division or a branch, which software drivers pay for in every lane.
uvec2 wrapped_texel(AlphaMask mask, vec2 uv) {
    uvec2 texel = uvec2(ivec2(clamp(floor(uv * vec2(mask.size)), mask.least, mask.greatest))) + mask.bias;
    uvec2 periods, fraction;
    umulExtended(texel, mask.inverse_period, periods, fraction); // one too few at most
    texel -= periods * mask.period;
    texel = min(texel, texel - mask.period);
    return min(texel, 2u * mask.size - 1u - texel);
}

// `at` is u, v and the vertex alpha, in units of the cutoff.
bool passes_alpha(AlphaMask mask, vec3 at) {
    uvec2 texel = wrapped_texel(mask, at.xy);
    uint bit = (texel.y * mask.size.x + texel.x) << 3u * mask.graded;
    uint bits = GEOMETRY(WordArray)[mask.first_word + bit / 32u] >> (bit % 32u);
    return mask.graded != 0u ? float(bits & 255u) * at.z >= 255.0 : has(bits, 1u);
}
