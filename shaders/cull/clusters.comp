#version 460
// Picks the clusters on the cut, and walks the pages under each, or leaves that to a group if they are many.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "common/bounds.glsl"
#include "cull/lod.glsl"
#include "cull/page_test.glsl"
#include "cull/part.glsl"

// A cluster counts as large when its triangles' edges average more than 32 texels.
bool is_large(ivec4 rect, uint triangles) {
    int side = max(rect.z - rect.x, rect.w - rect.y) + 1;
    return uint(side * side) > 512u * triangles;
}

// Glass casts nothing, and a camera's grid takes only its own surfaces.
bool takes_material(Draw draw, uint material) {
    return CAMERA ? has(u.target.maps.at[draw.mip_view / MAP_MIPS].surfaces, 1u << surface_of(draw.flags, material))
                  : !has(material, MATERIAL_GLASS);
}

// Narrows a candidate from the draw to one of its clusters, and returns the texels under it.
ivec4 narrow(inout Candidate candidate, Draw draw, Cluster cluster) {
    Footprint part = part_footprint(draw, cluster.center, cluster.extent);
    ivec4 rect = within_draw(draw, part.rect);
    bool nanite = has(draw.flags, DRAW_NANITE);
    // The engine draws a non-Nanite instance whole wherever its box passes, so masks and the HZB see that box.
    if (nanite || CAMERA) {
        candidate.rect = pack_rect(rect);
        candidate.nearest = part.nearest;
    }
    bool fine = is_fine_enough(draw, cluster.own);
    bool on_cut = (fine || cluster.own.level <= resident_lod(draw)) &&
                  !(is_fine_enough(draw, cluster.parent) || cluster.parent.level <= resident_lod(draw));
    candidate.dirty |= flag_if(nanite && !fine && rule(RULE_LOD_DELTA), DIRTY_LOD_DELTA);
    if (!CAMERA && is_large(part.rect, cluster.triangle_count))
        ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[candidate.visible].result = VISIBLE_LARGE;
    return (nanite && !on_cut) || !takes_material(draw, cluster.material) ? EMPTY_RECT : rect;
}

void main() {
    uint index = thread_index();
    if (index >= queue_length(QUEUE_VISIBLE))
        return;
    VisibleCluster visible = ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[index];
    Draw draw = ITEMS(DrawArray, QUEUE_DRAWS)[visible.draw];
    Candidate candidate =
        Candidate(index, visible.draw, visible.cluster, draw.flags >> DRAW_DIRTY_SHIFT, draw.rect, draw.nearest, 0u);
    candidate.dirty |= flag_if(!has(draw.flags, DRAW_NANITE) && rule(RULE_NON_NANITE_ROUND),
                               ROUND_NON_NANITE << CANDIDATE_ROUND_SHIFT);
    ivec4 rect = unpack_rect(draw.rect);
    if (visible.cluster != NONE)
        rect = narrow(candidate, draw, GEOMETRY(ClusterArray)[visible.cluster]);

    ivec4 pages = rect >> PAGE_SHIFT;
    int area = area_of(pages);
    for (int n = 0; n < area && area <= NARROW_PAGES; n++)
        test_page(draw, candidate, nth_of(pages, n));
    uint wide = queue_reserve(QUEUE_WIDE_CLUSTERS, uint(area > NARROW_PAGES));
    candidate.slot = pack_page(pages.xy) | pack_page(pages.zw) << 16;
    if (HARDWARE)
        ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[index].window = area > NARROW_PAGES ? NONE : candidate.slot;
    if (wide != NONE)
        ITEMS(CandidateArray, QUEUE_WIDE_CLUSTERS)[wide] = candidate;
}
