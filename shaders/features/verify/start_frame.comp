#version 460
// Forgets the stale regions of one page's redrawn layers, and last frame's findings.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

#include "features/verify/page_status.glsl"

void main() {
    uint slot = group_index();
    if (slot >= unless_halted(u.target.slot_count))
        return;
    PageStatus status = status_of(slot);
    uint planes = status.redrawn | 1u << PLANE_NOW;
    for (uint i = LANE; i < (has(PAGES[slot].flags, PAGE_MAPPED) ? REGION_PLANES * REGION_CELLS : 0u); i += LANES)
        if (has(planes, 1u << (i / REGION_CELLS)))
            OWN.checks.at[slot].regions[i] = StaleRegion(0u, 0u, 0u);
    if (LANE == 0u)
        OWN.checks.at[slot].differs = OWN.checks.at[slot].listings = 0u;
}
