#version 460
// Counts what became of each visit: a cluster on the Nanite path, a whole instance on the other.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "features/explain/notes.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_VISIBLE))
        return;
    VisibleCluster visible = ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[thread_index()];
    Draw draw = ITEMS(DrawArray, QUEUE_DRAWS)[visible.draw];
    bool cluster = has(draw.flags, DRAW_NANITE) && visible.cluster != NONE;
    bool instance = !has(draw.flags, DRAW_NANITE) && visible.cluster == NONE;
    bool wanted = has(visible.result, VISIBLE_WANTED);
    bool drawn = has(visible.result, VISIBLE_MAIN | VISIBLE_POST);
    uint triangles = 0u;
    if (drawn && cluster)
        triangles = GEOMETRY(ClusterArray)[visible.cluster].triangle_count;
    if (drawn && instance)
        triangles = GEOMETRY(MeshArray)[u.world.instances.at[draw.instance].mesh].triangle_count;
    bool large_job = uint(area_of(unpack_rect(draw.rect) >> PAGE_SHIFT)) > u.rules.large_job_pages;
    if (NOTING)
        note_work(visible, triangles, instance && large_job);

    count(COUNTER_NON_NANITE_PAGE_MASK_CULLED, uint(instance && !wanted));
    count(COUNTER_NON_NANITE_HZB_CULLED, uint(instance && wanted && !drawn));
    count(COUNTER_NON_NANITE_DRAWN, uint(instance && drawn));
    count(COUNTER_NON_NANITE_LARGE_JOBS, uint(instance && drawn && large_job));
    count(COUNTER_NANITE_CLUSTERS_MAIN, uint(cluster && has(visible.result, VISIBLE_MAIN)));
    count(COUNTER_NANITE_CLUSTERS_POST, uint(cluster && drawn && !has(visible.result, VISIBLE_MAIN)));
    count(COUNTER_NANITE_CLUSTERS_HZB_CULLED, uint(cluster && wanted && !drawn));
    count(COUNTER_NANITE_CLUSTERS_SMALL, uint(cluster && drawn && !has(visible.result, VISIBLE_LARGE)));
    count(COUNTER_NANITE_CLUSTERS_LARGE, uint(cluster && drawn && has(visible.result, VISIBLE_LARGE)));
    count(COUNTER_WORK_STATIC_TRIANGLES, has(draw.flags, DRAW_DYNAMIC) ? 0u : triangles);
    count(COUNTER_WORK_DYNAMIC_TRIANGLES, has(draw.flags, DRAW_DYNAMIC) ? triangles : 0u);
}
