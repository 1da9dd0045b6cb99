#version 460
// Draws one physical page into the picture of the pool, `arguments.index` pixels wide: its depths, nearer brighter,
// tinted by its state.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/project/shading.h"

OWN_UNIFORMS(ProjectionUniforms);

#include "features/project/colour.glsl"

shared uint nearest;
shared uint farthest;

uint depth_at(uint slot, uvec2 at) {
    uvec2 texel = at * (PAGE_SIZE / arguments.index);
    return u.target.dynamic_layer.at[slot * PAGE_TEXELS + texel.y * PAGE_SIZE + texel.x];
}

void main() {
    uint slot = group_index();
    if (slot >= unless_halted(u.target.slot_count))
        return;
    uint side = arguments.index;
    uint flags = PAGES[slot].flags;
    bool resident = has(flags, PAGE_RESIDENT);
    if (LANE == 0u) {
        nearest = 0u;
        farthest = NONE;
    }
    barrier();
    for (uint i = LANE; i < (resident ? side * side : 0u); i += LANES) {
        uint depth = depth_at(slot, uvec2(i % side, i / side));
        atomicMax(nearest, depth);
        atomicMin(farthest, depth == 0u ? NONE : depth);
    }
    barrier();
    vec3 tint = swatch(!resident ? SWATCH_FREE : has(flags, PAGE_MAPPED) ? cache_swatch(slot) : SWATCH_RETAINED);
    uint columns = OWN.shading.image_width / side;
    uvec2 corner = uvec2(slot % columns, slot / columns) * side;
    for (uint i = LANE; i < side * side; i += LANES) {
        uvec2 at = uvec2(i % side, i / side);
        uint depth = resident ? depth_at(slot, at) : 0u;
        float shade = depth != 0u ? 0.45 + 0.55 * float(depth - farthest) * reciprocal(float(nearest - farthest) + 1.0)
                      : resident  ? 0.25
                                  : 1.0;
        OWN.shading.image.at[(corner.y + at.y) * OWN.shading.image_width + corner.x + at.x] =
            0xff000000u | pack_colour(min(at.x, at.y) == 0u ? vec3(0.0) : tint * shade);
    }
}
