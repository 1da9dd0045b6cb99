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

bool passes_alpha(AlphaMask mask, vec2 uv) {
    uint bit =
        uint(wrapped(uv.y, mask.size.y, mask.wrap >> 2) * mask.size.x + wrapped(uv.x, mask.size.x, mask.wrap & 3u));
    return has(GEOMETRY(WordArray)[mask.first_word + bit / 32u], 1u << (bit % 32u));
}
