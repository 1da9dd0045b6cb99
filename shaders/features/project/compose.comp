#version 460
// Turns what a view's lights painted into its part of the picture, at the trace's resolution.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/project/shading.h"

OWN_UNIFORMS(ProjectionUniforms);

#include "mark/receiver.glsl"
#include "features/project/colour.glsl"

#define SUN_COLOUR vec3(1.7, 1.45, 1.1)
#define LAMP_COLOUR vec3(1.2, 0.7, 0.28)
#define SKY_LIGHT vec3(0.075, 0.105, 0.17)
#define HORIZON vec3(0.80, 0.86, 0.93)
#define ZENITH vec3(0.42, 0.60, 0.86)

float height_of(vec3 direction) {
    return direction.y * inverse_root(max(dot3(direction, direction), 1e-30));
}

// Reinhard's curve, and a gamma of 2.
vec3 tone_mapped(vec3 light) {
    [[unroll]] for (int i = 0; i < 3; i++) {
        float level = max(light[i] * reciprocal(1.0 + light[i]), 1e-9);
        light[i] = level * inverse_root(level);
    }
    return light;
}

// A little light from the sky keeps shapes readable in shadow.
vec3 lit_colour(Receiver receiver, uvec4 sums, uvec2 pixel) {
    if (receiver.depth == 0.0) {
        vec3 ray = OWN.pixels.receivers.corner + OWN.pixels.receivers.across * float(pixel.x) +
                   OWN.pixels.receivers.down * float(pixel.y);
        return HORIZON + (ZENITH - HORIZON) * clamp(2.0 * height_of(ray + OWN.pixels.receivers.ahead), 0.0, 1.0);
    }
    // Where lights pile up they are dimmed to the strength of one.
    vec2 direct =
        vec2(sums.xy) * vec2(reciprocal(max(float(sums.z), SUM_UNIT)), reciprocal(max(float(sums.w), SUM_UNIT)));
    float open = 0.7 + 0.3 * height_of(receiver.normal) + 0.15 * height_of(receiver.normal.yxz);
    return tone_mapped(receiver.lit ? SUN_COLOUR * direct.x + LAMP_COLOUR * direct.y + SKY_LIGHT * open : vec3(1.0));
}

// `at` is within the viewport.
uint colour_of(uvec2 at) {
    uvec2 pixel = (2u * at + 1u) * OWN.pixels.receivers.size / (2u * OWN.shading.viewport.zw);
    uint index = pixel.y * OWN.pixels.receivers.size.x + pixel.x;
    uvec4 sums = OWN.shading.sums.at[index];
    Receiver receiver = receiver_at(pixel);
    if (OWN.shading.mode == PICTURE_MASK)
        return (sums.y == 0u ? 255u : (sums.x + sums.y / 2u) / sums.y) * 0x010101u;
    if (OWN.shading.mode == PICTURE_LIT)
        return pack_colour(lit_colour(receiver, sums, pixel));
    if (OWN.shading.mode == PICTURE_STALE || OWN.shading.mode == PICTURE_ERROR) {
        uint fault = OWN.shading.mode == PICTURE_STALE ? OWN.shading.blames.at[index] >> BLAME_SHIFT
                                                       : OWN.shading.errors.at[at.y * OWN.shading.viewport.z + at.x];
        return pack_colour(fault != 0u ? swatch(fault - 1u) : lit_colour(receiver, sums, pixel).ggg * 0.6);
    }
    float plain = receiver.depth == 0.0 ? 0.06 : 0.2 + 0.06 * height_of(receiver.normal);
    return has(sums.x, 0xffffffu) ? sums.x : pack_colour(vec3(plain));
}

void main() {
    uvec2 at = gl_WorkGroupID.xy * PIXEL_TILE + uvec2(LANE % PIXEL_TILE, LANE / PIXEL_TILE);
    uvec4 viewport = OWN.shading.viewport;
    if (halted() || any(greaterThanEqual(at, viewport.zw)))
        return;
    OWN.shading.image.at[(viewport.y + at.y) * OWN.shading.image_width + viewport.x + at.x] =
        0xff000000u | colour_of(at);
}
