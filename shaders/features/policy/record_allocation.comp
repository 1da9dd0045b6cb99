#version 460
// Records what allocation did to a slot, for the policies' hooks and for later frames.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/policy/facts.h"
#include "features/policy/place.glsl"

OWN_UNIFORMS(FactUniforms);

PageFacts facts_of_new(PhysicalPage page) {
    Map map = u.target.maps.at[page.mip_view / MAP_MIPS];
    uint mip = page.mip_view % MAP_MIPS;
    bool sun = has(map.flags, MAP_SUN);
    bool returned = (page.previous_entry & ENTRY_KIND) == ENTRY_EVICTED;
    uint flags =
        FACT_RESIDENT | FACT_ALLOCATED | FACT_IN_VIEW | flag_if(sun, FACT_SUN) | flag_if(returned, FACT_RETURNED);
    uint id = scramble(scramble(scramble(map.name + mip) + uint(page.address.x)) + uint(page.address.y));
    uint age = returned ? (frame.world.tick - page.previous_entry) & ~ENTRY_KIND : 0u;
    return PageFacts(flags, id, page.address, sun ? map.sun_level : int(mip), distance_of(map, page.page),
                     size_of(map, mip), age, frame.world.tick, NONE, 0u, 0u, 0u, 0u, page.entry,
                     OWN.map_lights.at[page.mip_view / MAP_MIPS], 0u, 0u, uint[](0u, 0u));
}

void record_request(inout PageFacts facts, PhysicalPage page, uint request) {
    bool hit = !has(request, REQUEST_NEW);
    facts.flags =
        (facts.flags & ~FACT_COARSE) | flag_if(!has(request, REQUEST_PIXEL), FACT_COARSE) | flag_if(hit, FACT_HIT);
    facts.uses++;
    facts.visits += uint(!hit || facts.age > 1u);
    facts.waited = has(request, REQUEST_POSTPONED) ? facts.waited + 1u : 0u;
    // measure.comp and count_pixels.comp add these up again.
    if (has(request, REQUEST_REDRAW_STATIC))
        facts.cost = 0u;
    if (has(request, REQUEST_REDRAW_DYNAMIC))
        facts.dynamic_cost = 0u;
    facts.pixels = 0u;
    if (page.order < OWN.next_tick_count)
        facts.next_tick = OWN.next_ticks.at[page.order];
}

void main() {
    uint slot = thread_index();
    if (slot >= unless_halted(u.target.slot_count))
        return;
    PhysicalPage page = PAGES[slot];
    PageFacts facts = OWN.facts.at[slot].page;
    bool mapped = has(page.flags, PAGE_MAPPED);
    uint request = mapped ? REQUESTS[page.order].flags : 0u;
    bool left = has(request, REQUEST_NEW) || !has(page.flags, PAGE_RESIDENT);

    PageFacts gone = facts;
    if (left && has(gone.flags, FACT_RESIDENT))
        gone.flags |= PAGE_TABLES[gone.entry] == ENTRY_EXPIRED ? FACT_DROPPED : FACT_EVICTED;
    if (left)
        facts.flags = 0u;
    if (has(request, REQUEST_NEW))
        facts = facts_of_new(page);
    if (mapped)
        record_request(facts, page, request);
    OWN.facts.at[slot] = SlotFacts(facts, gone);
}
