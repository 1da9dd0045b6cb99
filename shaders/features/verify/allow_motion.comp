#version 460
// Allows staleness, for this frame, under the wind and animation that a page does not follow. Only pages that differ
// from their fresh copy are looked at; the page is row y of the dispatch.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

#include "features/verify/stale_region.glsl"

uint reason_for(GpuInstance instance, uint overlooked, Caster caster, PageStatus status, uint page_flags) {
    bool posed = instance.pose != 0u;
    bool cached = !has(status.redrawn, 1u << layer_of(caster));
    if (cached && ((caster.wind_allowed && !caster.wind_invalidates) || (posed && !caster.deformation_invalidates)))
        return overlooked;
    if (caster.wind_allowed && instance.wind_bounds < instance.wind_amplitude)
        return STALE_WIND_BOUNDS;
    if (!cached)
        return STALE_NONE;
    if (caster.wind_allowed && has(page_flags, PAGE_WATCH_ONLY) && status.skips == STALE_NONE && wind_blows(instance))
        return STALE_WIND_START;
    return caster.wind_allowed || posed ? skipped_for(status, caster) : STALE_NONE;
}

void main() {
    rule_flags |= RULE_TRUE_BOUNDS; // as the fresh pages are drawn
    uint slot = gl_WorkGroupID.y;
    if (slot >= unless_halted(u.target.slot_count) || OWN.checks.at[slot].differs == 0u)
        return;
    PhysicalPage page = PAGES[slot];
    Map map = u.target.maps.at[page.mip_view / MAP_MIPS];
    PageStatus status = status_of(slot);
    uint end = suspects_end(OWN.instance_count);
    for (uint i = first_suspect(); i < end; i += LANES) {
        GpuInstance instance = frame.world.instances.at[i];
        uint label = OWN.labels.at[i];
        Caster caster = caster_on(map, instance, frame.world.tick);
        uint reason = reason_for(instance, label >> BLAME_SHIFT, caster, status, page.flags);
        if (has(instance.flags, INSTANCE_CASTS))
            allow_staleness(slot, page, PLANE_NOW, map, caster, reason << BLAME_SHIFT | (label & BLAME_NAME));
    }
}
