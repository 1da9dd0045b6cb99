#version 460
// Builds one page's HZB (5.6), if what it is built from has changed. `arguments.index` is the queue of pages; the
// camera takes all of its own.
#include "common/kernel.glsl"
#include "common/tables.glsl"

const uint MERGED = (VARIANT & VARIANT_MERGED) != 0u ? 1u : 0u;

shared uint cells[HZB_WORDS];

uint least(uvec4 depths) {
    return min(min(depths.x, depths.y), min(depths.z, depths.w));
}

uint farthest_of_row(QuadArray layer, uint quad) {
    if (CAMERA) {
        uvec4 a = min(layer.at[2u * quad], layer.at[2u * quad + 1u]);
        uvec4 b = min(layer.at[2u * quad + 2u], layer.at[2u * quad + 3u]);
        return least(uvec4(a.yw, b.yw));
    }
    uvec4 left = layer.at[quad];
    uvec4 right = layer.at[quad + 1u];
    if (MERGED != 0u) {
        left = max(left, AS(QuadArray, u.target.dynamic_layer).at[quad]);
        right = max(right, AS(QuadArray, u.target.dynamic_layer).at[quad + 1u]);
    }
    return least(min(left, right));
}

bool needs_build(uint flags, uint dirty) {
    bool uncached = has(flags, PAGE_UNCACHED_VIEW);
    uint sources = DIRTY_STATIC | flag_if(MERGED != 0u || uncached, DIRTY_DYNAMIC);
    if (!rule(RULE_BUILD_HZB) || (MERGED != 0u && (uncached || !rule(RULE_MERGED_HZB))))
        return false;
    if (arguments.index == QUEUE_OCCLUDER_PAGES)
        return has(dirty, sources);
    return !has(flags, PAGE_HZB_VALID << MERGED) || has(dirty, sources << DIRTY_POST_SHIFT) || rule(RULE_FULL_HZB);
}

void main() {
    bool working = !halted();
    uint slot = CAMERA ? group_index() : ITEMS(WordArray, arguments.index)[group_item(arguments.index, working)];
    uint flags = CAMERA ? PAGE_UNCACHED_VIEW : PAGES[slot].flags;
    working = working && (CAMERA || needs_build(flags, PAGES[slot].dirty));
    QuadArray layer = EITHER(QuadArray, has(flags, PAGE_UNCACHED_VIEW), u.target.dynamic_layer, u.target.static_layer);
    for (uint cell = LANE; cell < (working ? HZB_SIDE * HZB_SIDE : 0u); cell += LANES) {
        uint first = slot * PAGE_QUADS + ((cell / HZB_SIDE * PAGE_SIZE + cell % HZB_SIDE) << HZB_CELL_SHIFT) / 4u;
        uint farthest = NONE;
        [[unroll]] for (uint row = 0u; row < 1u << HZB_CELL_SHIFT; row++) {
            farthest = min(farthest, farthest_of_row(layer, first + row * (PAGE_SIZE / 4u)));
        }
        cells[cell] = farthest;
    }
    for (int height = 1; height <= HZB_SIDE_SHIFT; height++) {
        barrier();
        uint side = HZB_SIDE >> height;
        for (uint cell = LANE; cell < side * side; cell += LANES) {
            uint below =
                hzb_mip_start(height - 1) + (cell >> (HZB_SIDE_SHIFT - height)) * 4u * side + (cell & (side - 1u)) * 2u;
            cells[hzb_mip_start(height) + cell] =
                least(uvec4(cells[below], cells[below + 1u], cells[below + 2u * side], cells[below + 2u * side + 1u]));
        }
    }
    barrier();
    for (uint cell = LANE; cell < (working ? HZB_CELLS : 0u); cell += LANES)
        u.target.hzb.at[hzb_of(slot, MERGED) + cell] = cells[cell];
    if (!CAMERA && working && LANE == 0u) {
        atomicOr(PAGES[slot].flags, PAGE_HZB_VALID << MERGED);
        add_to_counter(COUNTER_WORK_HZB_PAGES, 1u);
    }
}
