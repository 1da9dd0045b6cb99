#version 460
// Adds a visible cluster's triangles to its draw, and to the first cause among the pages that it was drawn on. Its
// window has served by now, and starts the count of those pages.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "finish/drawn.glsl"
#include "common/attribution.h"

OWN_UNIFORMS(AttributionUniforms);

void main() {
    if (thread_index() >= queue_length(QUEUE_VISIBLE))
        return;
    VisibleCluster visible = ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[thread_index()];
    Outcome outcome = outcome_of(visible, ITEMS(DrawArray, QUEUE_DRAWS)[visible.draw]);
    ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[thread_index()].window = 0u;
    if (outcome.triangles == 0u)
        return;
    atomicAdd(OWN.draw_work.at[visible.draw].triangles, outcome.triangles);
    if (outcome.large_job)
        atomicOr(OWN.draw_work.at[visible.draw].flags, WORK_LARGE_JOB);
    uint causes = visible.result >> VISIBLE_FIRST_FREE_BIT | 1u << (CAUSE_COUNT - 1u);
    atomicAdd(OWN.cause_triangles.at[findLSB(causes)], outcome.triangles);
}
