#version 460
// Excuses the changes of this frame that a resident page, in row y of the dispatch, does not follow. They stay excused
// until the layer that should show them is redrawn.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "features/verify/stale_region.glsl"

void main() {
    uint slot = gl_WorkGroupID.y;
    if (halted() || !has(PAGES[slot].flags, PAGE_RESIDENT))
        return;
    PhysicalPage page = PAGES[slot];
    Map map = u.target.maps.at[page.mip_view / MAP_MIPS];
    PageStatus status = status_of(slot);
    uint end = suspects_end(status.skips == STALE_NONE ? u.audit.overlooked_count : u.audit.change_count);
    for (uint i = first_suspect(); i < end; i += LANES) {
        Change change = u.audit.changes.at[i];
        bool old = change.before != NONE;
        InstanceArray states = EITHER(InstanceArray, old, u.world.before, u.world.instances);
        GpuInstance instance = states.at[old ? change.before : change.slot];
        Caster caster = caster_on(map, instance, u.world.tick - uint(old));
        uint reason = change.blame >> BLAME_SHIFT;
        if (reason == STALE_NONE || (reason == STALE_DOUBLE_SHADOW && caster.dynamic))
            reason = skipped_for(status, caster);
        if (has(instance.flags, INSTANCE_CASTS) && !has(status.redrawn, 1u << layer_of(caster)))
            allow_staleness(slot, page, layer_of(caster), map, caster,
                            reason << BLAME_SHIFT | (change.blame & BLAME_NAME));
    }
}
