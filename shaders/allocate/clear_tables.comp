#version 460
// Empties the table storage of maps that are new, and the page tables of those whose pages are dropped.
#include "common/kernel.glsl"

void main() {
    bool working = group_index() < unless_halted(u.paging.table_clear_count);
    TableJob job = u.paging.table_clears.at[group_index() * uint(working)];
    for (uint i = LANE; i < (working ? job.count / 4u : 0u); i += LANES)
        AS(QuadArray, u.paging.table_storage).at[job.first / 4u + i] = uvec4(0u);
}
