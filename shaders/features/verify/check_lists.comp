#version 460
// Checks that entry n of each list is a page in the list's state, and counts how often each page is listed.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/verify/checks.h"

OWN_UNIFORMS(VerifyUniforms);

void main() {
    const uint states[] = uint[](PAGE_RESIDENT | PAGE_MAPPED, PAGE_RESIDENT, 0u);
    uint index = thread_index();
    [[unroll]] for (uint list = LIST_REQUESTED; list <= LIST_EMPTY; list++) {
        if (index >= unless_halted(min(CONTROL.list_lengths[list], u.target.slot_count)))
            continue;
        uint slot = u.paging.lists.at[list * u.target.slot_count + index];
        if (slot < u.target.slot_count && (PAGES[slot].flags & (PAGE_RESIDENT | PAGE_MAPPED)) == states[list])
            atomicAdd(OWN.checks.at[slot].listings, 1u);
        else
            atomicAdd(OWN.broken.at[BROKEN_LISTS], 1u);
    }
}
