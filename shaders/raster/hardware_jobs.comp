#version 460
// Lists the hardware rasterizer's draws. Of a narrow cluster's candidates, that on its first drawn page stands for all.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "raster/hardware.glsl"

void push(uint queue, bool wanted, HardwareDraw draw) {
    uint index = queue_reserve(of_this_pass(queue), uint(wanted));
    if (index != NONE)
        ITEMS(HardwareDrawArray, of_this_pass(queue))[index] = draw;
}

void main() {
    if (thread_index() >= queue_length(QUEUE_CANDIDATES))
        return;
    Candidate candidate = ITEMS(CandidateArray, QUEUE_CANDIDATES)[thread_index()];
    uint drawn_now = arguments.round << CANDIDATE_ROUND_SHIFT | CANDIDATE_DRAWN;
    if ((candidate.dirty & (CANDIDATE_ROUND | CANDIDATE_FATE)) != drawn_now || candidate.cluster == NONE)
        return;
    VisibleCluster visible = ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[candidate.visible];
    uint page = candidate.dirty >> CANDIDATE_PAGE_SHIFT;
    uint drawn = visible.result >> pages_shift();
    bool wanted = visible.window == NONE || bit_of_page(visible.window, unpack_page(page)) == (drawn & -drawn);
    bool two_sided = has(GEOMETRY(ClusterArray)[candidate.cluster].material, MATERIAL_TWO_SIDED);
    HardwareDraw draw = HardwareDraw(candidate.visible, visible.window == NONE ? page : NONE);
    push(QUEUE_ONE_SIDED_DRAWS, wanted && !two_sided, draw);
    push(QUEUE_TWO_SIDED_DRAWS, wanted && two_sided, draw);
}
