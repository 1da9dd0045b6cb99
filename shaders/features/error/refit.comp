#version 460
// A group fits a copy of a mesh's tree to one pose, from the deepest level up.
#include "common/kernel.glsl"
#include "features/error/truth.h"

OWN_UNIFORMS(Truth);

layout(buffer_reference, scalar, buffer_reference_align = 16) coherent buffer SharedNodes {
    BvhNode at[];
};

#define JOB OWN.world.refit_jobs.at[group_index()]
#define POSED_NODE(index) AS(SharedNodes, OWN.world.trees).at[tree.first_node + (index)]

void find_box(MeshTree tree, uint child, out vec3 low, out vec3 high) {
    if (!has(child, CHILD_LEAF)) {
        BvhNode node = POSED_NODE(child);
        [[unroll]] for (int i = 0; i < 3; i++) {
            low[i] = min(min3(node.low[i].xyz), node.low[i].w);
            high[i] = max(max3(node.high[i].xyz), node.high[i].w);
        }
        return;
    }
    low = vec3(1e30);
    high = vec3(-1e30);
    [[unroll]] for (uint n = 0u; n < LEAF_TRIANGLES; n++) {
        uint index = tree.first_triangle + (child & CHILD_INDEX) + min(n, (child >> CHILD_MORE_SHIFT) & 3u);
        BvhTriangle triangle = AS(BvhTriangleArray, OWN.world.trees).at[index];
        [[unroll]] for (int i = 0; i < 3; i++) {
            vec3 corner = vertex_value(triangle.vertices[i] + tree.vertex_shift);
            low = min(low, corner);
            high = max(high, corner);
        }
    }
}

void main() {
    MeshTree tree = JOB.posed;
    uint first_rest_node = JOB.first_rest_node;
    for (uint level = unless_halted(JOB.depth); level > 0u; level--) {
        uint end = JOB.level_starts[level];
        for (uint index = JOB.level_starts[max(level, 1u) - 1u] + LANE; index < end; index += LANES) {
            BvhNode node = OWN.world.trees.at[first_rest_node + index];
            [[unroll]] for (uint n = 0u; n < BVH_WIDTH; n++) {
                vec3 low, high;
                find_box(tree, node.children[n] == NONE ? node.children[0] : node.children[n], low, high);
                [[unroll]] for (int i = 0; i < 3; i++) {
                    node.low[i][n] = low[i];
                    node.high[i][n] = high[i];
                }
            }
            POSED_NODE(index) = node;
        }
        memoryBarrierBuffer();
        barrier();
    }
}
