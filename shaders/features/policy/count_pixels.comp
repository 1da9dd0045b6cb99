#version 460
// Counts the pixels that ask for each map, or for each mapped page, as marking found them. A thread takes a sample.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/policy/measures.h"
#include "features/policy/pooled_add.glsl"

OWN_UNIFORMS(PixelCounting);

#include "mark/receiver.glsl"

#include "mark/light_grid.glsl"
#include "mark/lights.glsl"

const bool SUN = (VARIANT & VARIANT_COUNTS_SUN) != 0u;
const bool BY_PAGE = (VARIANT & VARIANT_BY_PAGE) != 0u;

// NONE if the page overflowed.
uint slot_under(MapPoint point) {
    uint mip = point.mip_view % MAP_MIPS;
    ivec2 page = ivec2(clamp(point.texel, vec2(0.0), vec2((MAP_SIZE >> mip) - 1u))) >> PAGE_SHIFT;
    uint wrap = wrap_of(u.target.maps.at[point.mip_view / MAP_MIPS].window);
    return slot_of_entry(PAGE_TABLES[entry_index(table_of(point.mip_view), wrap, mip, page)]);
}

void count_point(MapPoint point) {
    uint key = NONE;
    if (point.mip_view != NONE)
        key = BY_PAGE ? slot_under(point) : point.mip_view / MAP_MIPS;
    uint amount = pooled_amount(key, OWN.sample_pixels);
    if (BY_PAGE && amount != 0u)
        atomicAdd(OWN.sums.facts.at[key].page.pixels, amount);
    if (!BY_PAGE && amount != 0u)
        atomicAdd(OWN.sums.measures.at[key].pixels, amount);
}

void main() {
    Receiver receiver = receiver_at(gl_WorkGroupID.xy * COUNTED_TILE + uvec2(LANE % COUNTED_TILE, LANE / COUNTED_TILE));
    receiver.lit = receiver.lit && !halted();
    receiver.position = receiver.lit ? receiver.position : vec3(0.0);
    float global_factor = u.paging.feedback.at[0].factor;
    if (SUN) {
        count_point(sun_request(receiver, global_factor));
        return;
    }
    find_cell_lights(receiver.lit ? receiver.position : vec3(1e30), receiver.lit ? receiver.position : vec3(-1e30));
    uvec2 cursor = uvec2(0u);
    for (uint index; next_cell_light(cursor, index);)
        count_point(local_request(receiver, OWN.pixels.local_lights.at[index], global_factor));
}
