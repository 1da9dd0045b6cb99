#version 460
// Counts the pages that each visible cluster was drawn on.
#include "common/kernel.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_CANDIDATES))
        return;
    Candidate candidate = ITEMS(CandidateArray, QUEUE_CANDIDATES)[thread_index()];
    if ((candidate.dirty & CANDIDATE_FATE) == CANDIDATE_DRAWN)
        atomicAdd(ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[candidate.visible].window, 1u);
}
