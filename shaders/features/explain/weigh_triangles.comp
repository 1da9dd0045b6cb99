#version 460
// A visible cluster's triangles count once, so the pages that it was drawn on share their cost equally.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "finish/drawn.glsl"
#include "features/explain/charge.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_CANDIDATES))
        return;
    Candidate candidate = ITEMS(CandidateArray, QUEUE_CANDIDATES)[thread_index()];
    if ((candidate.dirty & CANDIDATE_FATE) != CANDIDATE_DRAWN)
        return;
    VisibleCluster visible = ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[candidate.visible];
    Draw draw = ITEMS(DrawArray, QUEUE_DRAWS)[candidate.draw];
    Outcome outcome = outcome_of(visible, draw);
    if (outcome.triangles == 0u)
        return;
    uint weight = COST_OF_TRIANGLE + flag_if(outcome.deforming, COST_OF_DEFORMING_TRIANGLE);
    uint pages = max(visible.window, 1u);
    uvec2 share = int64_sum(int64_product(int(outcome.triangles / pages), int(weight)),
                            uvec2(outcome.triangles % pages * weight / pages, 0u));
    uint layer = has(draw.flags, DRAW_DYNAMIC) ? LAYER_DYNAMIC : LAYER_STATIC;
    charge(candidate.draw, candidate.slot * 2u + layer, Work(share, 0u));
}
