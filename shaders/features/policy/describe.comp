#version 460
// Brings what policies know of a slot's page up to this frame, before they judge it.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/policy/facts.h"
#include "features/policy/place.glsl"

OWN_UNIFORMS(FactUniforms);

void main() {
    uint slot = thread_index();
    if (slot >= unless_halted(u.target.slot_count))
        return;
    PhysicalPage page = PAGES[slot];
    PageFacts facts = OWN.facts.at[slot].page;
    bool was_resident = OWN.restart == 0u && has(facts.flags, FACT_RESIDENT | FACT_DROPPED);
    facts.flags &= FACT_SUN | FACT_COARSE;
    facts.age = frame.world.tick - page.last_tick;
    if (has(page.flags, PAGE_RESIDENT)) {
        facts.flags |= FACT_RESIDENT | flag_if(!has(page.flags, PAGE_OUT_OF_VIEW), FACT_IN_VIEW) |
                       flag_if(has(page.pending, DIRTY_INVALID_STATIC), FACT_STATIC_INVALID) |
                       flag_if(has(page.pending, DIRTY_INVALID_DYNAMIC), FACT_DYNAMIC_INVALID);
        facts.distance = distance_of(u.target.maps.at[page.mip_view / MAP_MIPS], page.page);
    } else {
        facts.flags |= flag_if(was_resident, FACT_DROPPED);
    }
    OWN.facts.at[slot].page = facts;
}
