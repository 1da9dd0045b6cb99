#version 460
// Adds a visible cluster's or instance's triangles to its map, as finish/tally.comp counts them.
#include "common/kernel.glsl"
#include "common/tables.glsl"
#include "features/policy/measures.h"
#include "features/policy/pooled_add.glsl"
#include "finish/drawn.glsl"

OWN_UNIFORMS(MeasureUniforms);

void main() {
    if (thread_index() >= queue_length(QUEUE_VISIBLE))
        return;
    VisibleCluster visible = ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[thread_index()];
    Draw draw = ITEMS(DrawArray, QUEUE_DRAWS)[visible.draw];
    uint map = draw.mip_view / MAP_MIPS;
    uint amount = pooled_amount(map, outcome_of(visible, draw).triangles);
    if (amount != 0u)
        atomicAdd(OWN.measures.at[map].triangles, amount);
}
