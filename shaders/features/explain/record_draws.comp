#version 460
// Records the page that a candidate invalidated or occupied for the next frame. If it was drawn, its visible cluster
// gets a bit for the cause of that page's redraw.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/explain/record.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_CANDIDATES))
        return;
    Candidate candidate = ITEMS(CandidateArray, QUEUE_CANDIDATES)[thread_index()];
    bool drawn = (candidate.dirty & CANDIDATE_FATE) == CANDIDATE_DRAWN;
    bool watched = (candidate.dirty & CANDIDATE_FATE) == CANDIDATE_WATCHED;
    Draw draw = ITEMS(DrawArray, QUEUE_DRAWS)[candidate.draw];
    Request request = REQUESTS[PAGES[candidate.slot].order];
    // A new page's request does not tell whether its light has a mask.
    bool occupies = drawn && has(draw.flags, DRAW_DYNAMIC) && has(request.flags, REQUEST_MASKED | REQUEST_NEW) &&
                    !has(PAGES[candidate.slot].flags, PAGE_UNCACHED_VIEW);
    record_invalidator(draw.instance, candidate.slot,
                       flag_if(drawn || watched, candidate.dirty & DIRTY_PENDING) | flag_if(occupies, DIRTY_DYNAMIC));
    uint cause = request.cause - COUNTER_CAUSES_CACHE_OFF;
    if (drawn && cause < CAUSE_COUNT)
        atomicOr(ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[candidate.visible].result,
                 1u << (VISIBLE_FIRST_FREE_BIT + cause));
}
