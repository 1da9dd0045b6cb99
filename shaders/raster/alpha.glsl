// The alpha test, at the nearest texel.

int wrapped(float coordinate, int size, uint mode) {
    int texel = int(clamp(floor(coordinate * float(size)), -1e9, 1e9));
    if (mode == 1u)
        return clamp(texel, 0, size - 1);
    // Negative coordinates mirror the positive ones.
    int period = mode == 2u ? 2 * size : size;
    int rest = int(uint(texel < 0 ? ~texel : texel) % uint(period));
    rest = texel < 0 ? period - 1 - rest : rest;
    return rest < size ? rest : period - 1 - rest;
}

// `at` is u, v and the vertex alpha, in units of the cutoff.
bool passes_alpha(AlphaMask mask, vec3 at) {
    int texel =
        wrapped(at.y, mask.size.y, (mask.wrap >> 2) & 3u) * mask.size.x + wrapped(at.x, mask.size.x, mask.wrap & 3u);
    bool graded = has(mask.wrap, MASK_GRADED);
    uint bit = uint(texel) << (graded ? 3u : 0u);
    uint bits = GEOMETRY(WordArray)[mask.first_word + bit / 32u] >> (bit % 32u);
    return graded ? float(bits & 255u) * at.z >= 255.0 : has(bits, 1u);
}
