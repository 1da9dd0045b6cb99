#version 460
// Invalidates under the changes that the host lists. A thread takes one change on one map.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "invalidate/change.glsl"

void main() {
    uint index = (arguments.first + gl_WorkGroupID.x) * LANES + LANE;
    if (index >= unless_halted(u.paging.invalidation_count) || gl_WorkGroupID.y >= u.paging.cached_map_count)
        return;
    Invalidation change = u.paging.invalidations.at[index];
    bool old = change.before != NONE;
    InstanceArray states = EITHER(InstanceArray, old, frame.world.before, frame.world.instances);
    invalidate_under(change, states.at[old ? change.before : change.handle], u.paging.cached_maps.at[gl_WorkGroupID.y]);
}
