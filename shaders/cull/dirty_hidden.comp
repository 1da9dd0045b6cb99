#version 460
// The HZB spares only what is wholly hidden (5.6). So a cluster or an instance that was drawn on some page sets the
// dirty flags (8.3) of the pages on which it is hidden too. Rasterizing it there would change no depth.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_CANDIDATES))
        return;
#define CANDIDATE ITEMS(CandidateArray, QUEUE_CANDIDATES)[thread_index()]
    uint dirty = CANDIDATE.dirty;
    if ((dirty & CANDIDATE_FATE) != CANDIDATE_HIDDEN ||
        !has(ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[CANDIDATE.visible].result, VISIBLE_MAIN | VISIBLE_POST))
        return;
    CANDIDATE.dirty = (dirty & ~CANDIDATE_FATE) | CANDIDATE_WATCHED;
    uint slot = CANDIDATE.slot;
    if (has(~PAGES[slot].dirty, dirty & DIRTY_ALL))
        atomicOr(PAGES[slot].dirty, dirty & DIRTY_ALL);
}
