#version 460
// Invalidates under the casters that have come into range (6.5), on the map in row y of the dispatch. The host cannot
// know how few they are, so a group takes many.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "invalidate/change.glsl"

void main() {
    if (!rule(RULE_DRAWING) || gl_WorkGroupID.y >= u.paging.cached_map_count)
        return;
    uint first = (arguments.first + gl_WorkGroupID.x) * REVEALED_PER_GROUP;
    uint end = min(first + REVEALED_PER_GROUP, unless_halted(frame.world.revealed.at[0]));
    uint map_index = u.paging.cached_maps.at[gl_WorkGroupID.y];
    Map map = u.target.maps.at[map_index];
    for (uint i = first + LANE; i < end; i += LANES) {
        uint handle = frame.world.revealed.at[1u + i];
        Invalidation change = Invalidation(handle, NONE, DIRTY_BY_SCENE_UPDATE);
        invalidate_under(touch_of(map, change, frame.world.instances.at[handle]), map, map_index);
    }
}
