#version 460
// Merges a page's redrawn static layer into its dynamic layer, which is the one that is sampled (7.2).
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    bool working;
    uint slot = ITEMS(WordArray, QUEUE_FINISHED_PAGES)[group_item(QUEUE_FINISHED_PAGES, working)];
    uint dirty = working ? PAGES[slot].dirty : 0u;
    uint first = slot * PAGE_QUADS;
    QuadArray merged = AS(QuadArray, u.target.dynamic_layer);
    // A layer that was only cleared has nothing to add.
    bool adds = has(dirty, DIRTY_STATIC) && !has(PAGES[slot].flags, PAGE_DYNAMIC_SKIPPED);
    for (uint i = LANE; i < (adds ? PAGE_QUADS : 0u); i += LANES)
        merged.at[first + i] = max(merged.at[first + i], AS(QuadArray, u.target.static_layer).at[first + i]);
    if (working && LANE == 0u)
        add_to_counter(COUNTER_PAGES_MERGED,
                       uint(has(dirty, DIRTY_STATIC) || has(PAGES[slot].flags, PAGE_STATIC_CLEARED)));
}
