#version 460
// Allows staleness under the changes of this frame that a resident page, in row y of the dispatch, does not follow. The
// regions last until the layer that should show them is redrawn.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

#include "features/verify/stale_region.glsl"

void main() {
    rule_flags |= RULE_TRUE_BOUNDS; // as the fresh pages are drawn
    uint slot = gl_WorkGroupID.y;
    if (slot >= unless_halted(u.target.slot_count) || !has(PAGES[slot].flags, PAGE_RESIDENT))
        return;
    PhysicalPage page = PAGES[slot];
    Map map = u.target.maps.at[page.mip_view / MAP_MIPS];
    PageStatus status = status_of(slot);
    uint end = suspects_end(status.skips == STALE_NONE ? OWN.overlooked_count : OWN.change_count);
    for (uint i = first_suspect(); i < end; i += LANES) {
        Change change = OWN.changes.at[i];
        bool old = change.before != NONE;
        InstanceArray states = EITHER(InstanceArray, old, frame.world.before, frame.world.instances);
        GpuInstance instance = states.at[old ? change.before : change.handle];
        Caster caster = caster_on(map, instance, frame.world.tick - uint(old));
        uint reason = change.blame >> BLAME_SHIFT;
        if (reason == STALE_NONE || (reason == STALE_DOUBLE_SHADOW && caster.dynamic))
            reason = skipped_for(status, caster);
        if (has(instance.flags, INSTANCE_CASTS) && !has(status.redrawn, 1u << layer_of(caster)))
            allow_staleness(slot, page, layer_of(caster), map, caster,
                            reason << BLAME_SHIFT | (change.blame & BLAME_NAME));
    }
}
