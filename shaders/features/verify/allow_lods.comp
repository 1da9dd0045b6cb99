#version 460
// Allows staleness under the casters that follow_lods.comp listed, on the resident page in row y of the dispatch. The
// regions last until the caster's layer is redrawn.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

#include "features/verify/stale_region.glsl"

void main() {
    rule_flags |= RULE_TRUE_BOUNDS; // as the fresh pages are drawn
    uint slot = gl_WorkGroupID.y;
    uint end = suspects_end(OWN.lod_changes.at[0]);
    if (first_suspect() >= end || slot >= u.target.slot_count || !has(PAGES[slot].flags, PAGE_RESIDENT))
        return;
    PhysicalPage page = PAGES[slot];
    Map map = u.target.maps.at[page.mip_view / MAP_MIPS];
    PageStatus status = status_of(slot);
    for (uint i = first_suspect(); i < end; i += LANES) {
        uint change = OWN.lod_changes.at[1u + i];
        uint handle = change & ~(LOD_CHANGE_OF_RANGE | LOD_CHANGE_REVEALS);
        Caster caster = caster_on(map, frame.world.instances.at[handle], frame.world.tick);
        // A caster that comes into range invalidates, so only a page that passes over invalidations may lack it.
        uint reason = has(change, LOD_CHANGE_REVEALS)    ? skipped_for(status, caster)
                      : has(change, LOD_CHANGE_OF_RANGE) ? STALE_DRAW_DISTANCE
                                                         : STALE_MESH_LOD;
        if (!has(status.redrawn, 1u << layer_of(caster)))
            allow_staleness(slot, page, layer_of(caster), map, caster,
                            reason << BLAME_SHIFT | (OWN.labels.at[handle] & BLAME_NAME));
    }
}
