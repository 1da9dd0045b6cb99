#version 460
// Culls a node of a draw by level of detail, frustum and page flags, and queues its clusters.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "common/bounds.glsl"
#include "cull/lod.glsl"
#include "cull/part.glsl"

void main() {
    if (thread_index() >= queue_length(QUEUE_NODES))
        return;
    uvec2 job = ITEMS(PairArray, QUEUE_NODES)[thread_index()];
    Draw draw = ITEMS(DrawArray, QUEUE_DRAWS)[job.x];
    ClusterNode node = GEOMETRY(NodeArray)[job.y];
    // A node's box holds only the rest pose.
    ivec4 rect = has(draw.flags, DRAW_POSED) ? unpack_rect(draw.rect)
                                             : within_draw(draw, part_footprint(draw, node.center, node.extent).rect);
    vec2 allowed = allowed_errors(draw, node.lod_center, node.lod_radius);
    bool wanted = !is_empty(rect) &&
                  (!has(draw.flags, DRAW_NANITE) || may_hold_cut(draw, allowed, node.min_error, node.max_parent_error));
    if (wanted && !CAMERA)
        wanted = has(flags_in(draw.table, draw.mip_view % MAP_MIPS, rect >> PAGE_SHIFT), draw.flags & WANTS_ANY);
    uint first = queue_reserve(QUEUE_VISIBLE, wanted ? node.cluster_count : 0u);
    for (uint i = 0u; i < node.cluster_count && first != NONE; i++)
        ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[first + i] =
            VisibleCluster(job.x, node.first_cluster + draw.pose + i, 0u, 0u);
}
