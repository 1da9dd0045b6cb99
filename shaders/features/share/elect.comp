#version 460
// Finds each configuration's leader in marking or in drawing, and takes the followers out of that work. One group, with
// a thread for each of the `arguments.index` configurations.
#include "common/kernel.glsl"
#include "features/share/peers.h"

OWN_UNIFORMS(SharingUniforms);

const uint KIND = (VARIANT & VARIANT_SHARED_DRAWING) != 0u ? SHARED_DRAWING : SHARED_MARKING;

shared uvec3 keys[MAX_CONFIGURATIONS];
shared bool leads[MAX_CONFIGURATIONS];

// All that marking takes from a cache is its global bias.
uvec2 signature_of(uint whose) {
    return KIND == SHARED_DRAWING ? own_uniforms[whose].signature.at[0]
                                  : uvec2(uniforms[whose].paging.feedback.at[0].bias, 0u);
}

void main() {
    uint count = unless_halted(arguments.index);
    uint mine = min(LANE, arguments.index - 1u);
    keys[LANE] = uvec3(signature_of(mine), own_uniforms[mine].first_peer[KIND]);
    barrier();
    uint leader = 0u;
    while (keys[leader] != keys[mine])
        leader++;
    leads[LANE] = LANE < count && leader == LANE;
    if (LANE < count && leader != LANE && KIND == SHARED_DRAWING)
        uniforms[mine].target.control.at[0].drawn_by = leader + 1u;
    if (LANE < count && leader != LANE && KIND == SHARED_MARKING)
        uniforms[mine].target.control.at[0].marked_by = leader + 1u;
    barrier();

    uint before = 0u, members = 0u;
    for (uint i = 0u; i < count; i++) {
        before += uint(leads[i] && i < LANE);
        members += uint(leads[i]);
    }
    ActiveSetArray set = EITHER(ActiveSetArray, KIND == SHARED_DRAWING, frame.active_drawing, frame.active_marking);
    if (leads[LANE])
        set.at[0].members[before] = LANE;
    if (LANE < MAX_MARKED_GRIDS && count != 0u)
        set.at[0].dispatches[LANE].z = members;
}
