#include "vsm/alpha_mask.h"

// A texel's coordinate is clamped to this, so that with its bias it fits 32 bits.
#define FARTHEST_TEXEL 1000000000U

typedef struct {
    float least, greatest;
    uint32_t period, inverse_period, bias, kept_bits;
} Wrapping;

static Wrapping wrapping_of(WrapMode mode, uint32_t size) {
    uint32_t period = size ? (mode == WRAP_MIRROR ? 2 * size : size) : 1;
    bool repeats_by_bits = mode == WRAP_REPEAT && !(size & (size - 1));
    return (Wrapping){.least = mode == WRAP_CLAMP ? 0 : -(float)FARTHEST_TEXEL,
                      .greatest = (float)(mode == WRAP_CLAMP ? period - 1 : FARTHEST_TEXEL),
                      .period = period,
                      .inverse_period = UINT32_MAX / period,
                      .bias = (FARTHEST_TEXEL / period + 1) * period,
                      .kept_bits = mode == WRAP_CLAMP ? UINT32_MAX
                                   : repeats_by_bits  ? period - 1
                                                      : 0};
}

AlphaMask alpha_mask_of(const Material *material) {
    Wrapping u = wrapping_of(material->wrap_u, material->mask_width);
    Wrapping v = wrapping_of(material->wrap_v, material->mask_height);
    return (AlphaMask){.graded = material->graded,
                       .size = {material->mask_width, material->mask_height},
                       .least = {u.least, v.least},
                       .greatest = {u.greatest, v.greatest},
                       .period = {u.period, v.period},
                       .inverse_period = {u.inverse_period, v.inverse_period},
                       .bias = {u.bias, v.bias},
                       .kept_bits = {u.kept_bits, v.kept_bits}};
}

bool alpha_mask_is_plain(const Material *material) {
    AlphaMask mask = alpha_mask_of(material);
    return !mask.graded && mask.kept_bits.x && mask.kept_bits.y;
}
