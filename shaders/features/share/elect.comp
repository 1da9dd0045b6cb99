#version 460
// Finds each configuration's leader in the work of kind `arguments.index`, and cancels that work for followers.
#include "common/kernel.glsl"

#include "features/share/peers.glsl"

void empty_queue(ControlArray control, uint queue) {
    control.at[0].queues[queue].count = 0u;
    control.at[0].queues[queue].groups[1] = 0u;
}

void main() {
    uint own = thread_index();
    uint kind = arguments.index;
    if (own >= unless_halted(u.sharing.count))
        return;
    uint leader = ROLE(own, kind).kin;
    while (ROLE(leader, kind).kin != ROLE(own, kind).kin || ROLE(leader, kind).signature != ROLE(own, kind).signature)
        leader++;
    ROLE(own, kind).leader = leader;
    if (leader == own)
        return;
    for (uint i = 0u; i < ROLE(own, kind).gate_count; i++)
        ROLE(own, kind).gates.at[i] = uvec4(0u);
    if (kind == SHARED_DRAWING) {
        u.sharing.peers.at[own].copied_pages = TARGET_OF(own).control.at[0].queues[QUEUE_FINISHED_PAGES];
        empty_queue(TARGET_OF(own).control, QUEUE_FINISHED_PAGES);
        empty_queue(TARGET_OF(own).control, QUEUE_CLEARS);
    }
}
