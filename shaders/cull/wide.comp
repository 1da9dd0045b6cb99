#version 460
// A group walks the pages under one wide cluster (6.2).
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "cull/page_test.glsl"

void main() {
    bool working;
    Candidate candidate = ITEMS(CandidateArray, QUEUE_WIDE_CLUSTERS)[group_item(QUEUE_WIDE_CLUSTERS, working)];
    Draw draw = ITEMS(DrawArray, QUEUE_DRAWS)[candidate.draw];
    ivec4 pages = ivec4(unpack_page(candidate.slot), unpack_page(candidate.slot >> 16));
    for (uint n = LANE; n < area_of(pages) && working; n += LANES)
        test_page(draw, candidate, nth_of(pages, n));
}
