#version 460
// Counts what became of each visible cluster and instance.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "finish/drawn.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_VISIBLE))
        return;
    VisibleCluster visible = ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[thread_index()];
    Draw draw = ITEMS(DrawArray, QUEUE_DRAWS)[visible.draw];
    Outcome outcome = outcome_of(visible, draw);
    bool cluster = outcome.cluster, instance = outcome.instance, drawn = outcome.drawn;
    bool wanted = has(visible.result, VISIBLE_WANTED);
    count_if(COUNTER_NON_NANITE_PAGE_MASK_CULLED, instance && !wanted);
    count_if(COUNTER_NON_NANITE_HZB_CULLED, instance && wanted && !drawn);
    count_if(COUNTER_NON_NANITE_DRAWN, instance && drawn);
    count_if(COUNTER_NON_NANITE_LARGE_JOBS, outcome.large_job);
    count_if(COUNTER_NANITE_CLUSTERS_MAIN, cluster && has(visible.result, VISIBLE_MAIN));
    count_if(COUNTER_NANITE_CLUSTERS_POST, cluster && drawn && !has(visible.result, VISIBLE_MAIN));
    count_if(COUNTER_NANITE_CLUSTERS_HZB_CULLED, cluster && wanted && !drawn);
    count_if(COUNTER_NANITE_CLUSTERS_SMALL, cluster && drawn && !has(visible.result, VISIBLE_LARGE));
    count_if(COUNTER_NANITE_CLUSTERS_LARGE, cluster && drawn && has(visible.result, VISIBLE_LARGE));
    count(COUNTER_WORK_STATIC_TRIANGLES, has(draw.flags, DRAW_DYNAMIC) ? 0u : outcome.triangles);
    count(COUNTER_WORK_DYNAMIC_TRIANGLES, has(draw.flags, DRAW_DYNAMIC) ? outcome.triangles : 0u);
    count(COUNTER_WORK_DEFORMING_TRIANGLES, outcome.deforming ? outcome.triangles : 0u);
}
