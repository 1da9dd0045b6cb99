// What became of a visible cluster, as the engine counts it: clusters on the Nanite path, whole instances on the other.

struct Outcome {
    bool cluster;
    bool instance;
    bool drawn;
    bool large_job;
    bool deforming;
    uint triangles; // sent to the rasterizer
};

Outcome outcome_of(VisibleCluster visible, Draw draw) {
    Outcome outcome;
    outcome.cluster = has(draw.flags, DRAW_NANITE) && visible.cluster != NONE;
    outcome.instance = !has(draw.flags, DRAW_NANITE) && visible.cluster == NONE;
    outcome.drawn = has(visible.result, VISIBLE_MAIN | VISIBLE_POST);
    outcome.large_job = outcome.instance && outcome.drawn &&
                        uint(area_of(unpack_rect(draw.rect) >> PAGE_SHIFT)) > u.rules.large_job_pages;
    outcome.deforming =
        has(draw.flags, DRAW_POSED | DIRTY_BY_DEFORMATION << DRAW_DIRTY_SHIFT) || draw.sway != vec3(0.0);
    outcome.triangles = 0u;
    if (outcome.drawn && outcome.cluster)
        outcome.triangles = GEOMETRY(ClusterArray)[visible.cluster].triangle_count;
    if (outcome.drawn && outcome.instance)
        outcome.triangles = GEOMETRY(MeshArray)[frame.world.instances.at[draw.instance].mesh].triangle_count;
    return outcome;
}
