// The alpha test, at the nearest texel. It takes four samples at once, because a software driver is otherwise held up
// by one long chain of operations. Where a caller uses only the first, the compiler drops the others.

const bool PLAIN_MASKS = (VARIANT & VARIANT_PLAIN_MASKS) != 0u;

// Without a division or a branch, which software drivers pay for in every lane.
uvec4 wrapped_texels(AlphaMask mask, const int axis, vec4 coordinates) {
    vec4 unwrapped = floor(clamp(coordinates * float(int(mask.size[axis])), mask.least[axis], mask.greatest[axis]));
    if (PLAIN_MASKS)
        return uvec4(ivec4(unwrapped)) & mask.kept_bits[axis];
    uvec4 texels = uvec4(ivec4(unwrapped)) + mask.bias[axis];
    uvec4 periods, fraction;
    umulExtended(texels, uvec4(mask.inverse_period[axis]), periods, fraction); // one too few at most
    texels -= periods * mask.period[axis];
    texels = min(texels, texels - mask.period[axis]);
    return min(texels, 2u * mask.size[axis] - 1u - texels);
}

// 1 for each sample that passes. `alphas` are the vertices', in units of the cutoff.
uvec4 passes_alpha(AlphaMask mask, vec4 us, vec4 vs, vec4 alphas) {
    uint graded = PLAIN_MASKS ? 0u : mask.graded;
    uvec4 bit = (wrapped_texels(mask, 1, vs) * mask.size.x + wrapped_texels(mask, 0, us)) << 3u * graded;
    uvec4 word = mask.first_word + (bit >> 5);
    uvec4 bits = uvec4(GEOMETRY(WordArray)[word.x], GEOMETRY(WordArray)[word.y], GEOMETRY(WordArray)[word.z],
                       GEOMETRY(WordArray)[word.w]) >>
                 (bit & 31u);
    uvec4 by_grade = uvec4(greaterThanEqual(vec4(ivec4(bits & 255u)) * alphas, vec4(255.0)));
    return graded != 0u ? by_grade : bits & 1u;
}
