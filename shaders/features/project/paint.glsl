// What one light adds to a pixel of a picture. Sums and maxima only, so the lights' order does not show.

#include "features/project/colour.glsl"

// A trace gives a light no power, so each fades smoothly over its range and towards the edge of its cone.
float falloff(Beam beam) {
    if (SUN)
        return 1.0;
    float share = beam.distance * reciprocal(beam.light.range);
    float window = max(1.0 - share * share, 0.0);
    float inside = (-dot3(beam.to_light, beam.light.direction) - beam.light.cos_cone) *
                   reciprocal(max(1.0 - beam.light.cos_cone, 1e-9));
    return window * window *
           (beam.light.type == LOCAL_POINT ? 1.0
                                           : clamp(inside * (beam.light.type == LOCAL_SPOT ? 4.0 : 1.0), 0.0, 1.0));
}

vec3 page_colour(Tap tap) {
    uint mode = OWN.shading.mode;
    if (tap.slot == NONE)
        return vec3(1.0, 0.0, 1.0);
    PhysicalPage page = PAGES[tap.slot];
    if (mode == PICTURE_MIP)
        return swatch(uint(tap.level) % MAP_MIPS);
    if (mode == PICTURE_OVERDRAW)
        return swatch(uint(findMSB(OWN.shading.overdraw.at[tap.slot * PAGE_TEXELS + tap.texel]) + 1));
    // The other modes outline each page.
    float line = min(tap.texel % PAGE_SIZE, tap.texel / PAGE_SIZE) < 2u ? 0.6 : 1.0;
    if (mode == PICTURE_CACHE)
        return swatch(cache_swatch(tap.slot)) * line;
    uint cause = REQUESTS[page.order].cause;
    if (mode == PICTURE_CAUSE)
        return swatch(cause == NONE ? 0u : 1u + cause - COUNTER_CAUSES_CACHE_OFF) * line;
    uint name = u.target.maps.at[page.mip_view / MAP_MIPS].name + page.mip_view % MAP_MIPS;
    return (0.3 + 0.7 * unpack_colour(scramble(scramble(name + uint(page.address.x)) + uint(page.address.y)))) * line;
}

#define SUM OWN.shading.sums.at[own_pixel_index()]

float cosine_of(Beam beam) {
    return max(dot3(beam.normal, beam.to_light), 0.0);
}

void paint_light(Beam beam, float lit) {
    atomicAdd(SUM[SUN ? 0 : 1], uint(lit * cosine_of(beam) * falloff(beam) * SUM_UNIT));
    atomicAdd(SUM[SUN ? 2 : 3], uint(falloff(beam) * SUM_UNIT));
}

void paint(Beam beam, Tap tap, float lit) {
    if (OWN.shading.mode == PICTURE_MASK) {
        atomicAdd(SUM.x, uint(lit * 255.0 + 0.5));
        atomicAdd(SUM.y, 1u);
    } else if (PICTURE_SHOWS_LIGHT(OWN.shading.mode)) {
        paint_light(beam, lit);
    } else if (beam.shaded || SUN) {
        // The page of the first sun, or without one of the strongest light.
        uint rank = SUN ? 255u - arguments.index : 1u + uint(falloff(beam) * 200.0);
        vec3 colour = page_colour(tap) * (0.6 + 0.4 * lit * min(2.0 * cosine_of(beam), 1.0));
        atomicMax(SUM.x, rank << 24 | (beam.shaded ? pack_colour(colour) : 0u));
    }
}
