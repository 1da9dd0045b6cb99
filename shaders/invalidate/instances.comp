#version 460
// Invalidates under the changes that the host lists. A thread takes `arguments.index` of them on one map.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "invalidate/change.glsl"

void main() {
    uint first = (arguments.first + gl_WorkGroupID.x) * LANES * arguments.index;
    uint end = min(first + LANES * arguments.index, unless_halted(u.paging.invalidation_count));
    if (first >= end || gl_WorkGroupID.y >= u.paging.cached_map_count)
        return;
    uint map_index = u.paging.cached_maps.at[gl_WorkGroupID.y];
    // A first test, against all mips at once. Most of a scene's maps have no page at all.
    ivec4 resident = EMPTY_RECT;
    [[unroll]] for (uint mip = 0u; mip < MAP_MIPS; mip++) {
        ivec4 texels = resident_texels(map_index, mip);
        if (!is_empty(texels))
            resident = ivec4(min(resident.xy, texels.xy << mip), max(resident.zw, (texels.zw + 1 << mip) - 1));
    }
    if (is_empty(resident))
        return;
    Map map = u.target.maps.at[map_index];
    while (first < end) {
        Touch touch;
        bool hits;
        do {
            Invalidation change = u.paging.invalidations.at[min(first + LANE, end - 1u)];
            bool old = change.before != NONE;
            InstanceArray states = EITHER(InstanceArray, old, frame.world.before, frame.world.instances);
            touch = touch_of(map, change, states.at[old ? change.before : change.handle]);
            hits = first + LANE < end && !is_empty(intersect(touch.rect, resident));
            first += LANES;
        } while (first < end && !subgroupAny(hits));
        if (hits)
            invalidate_under(touch, map, map_index);
    }
}
