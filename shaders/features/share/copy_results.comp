#version 460
// Gives a follower the marks that drawing left on its leader's pages, and what the leader counted. A group for each
// configuration.
#include "common/kernel.glsl"

#include "features/share/peers.glsl"

bool is_counted_by_drawing(uint counter) {
    return counter == COUNTER_PAGES_MERGED || (counter >= COUNTER_NON_NANITE_TOTAL && counter < COUNTER_WORK_COST);
}

void main() {
    uint own = group_index();
    uint leader = ROLE(own, SHARED_DRAWING).leader;
    if (halted() || leader == own)
        return;
    ControlArray control = TARGET_OF(own).control;
    PageArray pages = TARGET_OF(own).pages;
    PageArray drawn = TARGET_OF(leader).pages;
    for (uint i = LANE; i < control.at[0].queues[QUEUE_REQUESTS].count; i += LANES) {
        uint slot = slot_of_request(own, i);
        if (slot == NONE)
            continue;
        uint source = slot_of_request(leader, i);
        pages.at[slot].dirty = drawn.at[source].dirty;
        pages.at[slot].flags |= drawn.at[source].flags & PAGE_HZB_VALID;
    }
    for (uint counter = LANE; counter < COUNTER_COUNT; counter += LANES)
        for (uint bank = 0u; bank < BANK_COUNT && is_counted_by_drawing(counter); bank++)
            control.at[0].counters[bank][counter] = TARGET_OF(leader).control.at[0].counters[bank][counter];
}
