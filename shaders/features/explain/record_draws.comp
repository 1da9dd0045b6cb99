#version 460
// Records the page that a candidate invalidated for the next frame. If it was drawn, its visible cluster gets a bit for
// the cause of that page's redraw.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/explain/record.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_CANDIDATES))
        return;
    Candidate candidate = ITEMS(CandidateArray, QUEUE_CANDIDATES)[thread_index()];
    bool drawn = (candidate.dirty & CANDIDATE_VERDICT) == CANDIDATE_DRAWN;
    bool watched = (candidate.dirty & CANDIDATE_VERDICT) == CANDIDATE_WATCHED;
    record_invalidator(ITEMS(DrawArray, QUEUE_DRAWS)[candidate.draw].instance, candidate.slot,
                       flag_if(drawn || watched, candidate.dirty));
    uint cause = REQUESTS[PAGES[candidate.slot].order].cause - COUNTER_CAUSES_CACHE_OFF;
    if (drawn && cause < CAUSE_COUNT)
        atomicOr(ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[candidate.visible].result,
                 1u << (VISIBLE_FIRST_FREE_BIT + cause));
}
