#version 460
// Forgets the virtual pages that panned out of a window, and sets aside those of a sun that moved.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    bool working = group_index() < unless_halted(u.paging.table_move_count);
    TableJob job = u.paging.table_moves.at[group_index() * uint(working)];
    if (!working)
        return;
    Map map = u.target.maps.at[job.map];
    uint saved = previous_table_of_sun(map.storage, map.storage_halves) - map.storage;
    for (uint i = LANE; i < (job.kind == TABLE_JOB_SAVE ? job.count : 0u); i += LANES) {
        PAGE_TABLES[job.first + saved + i] = PAGE_TABLES[job.first + i];
        PAGE_TABLES[job.first + i] = 0u;
    }
    for (uint i = LANE; i < (job.kind == TABLE_JOB_PAN ? job.count : 0u); i += LANES) {
        uint entry = job.first + i - map.storage;
        ivec2 wrapped = ivec2(entry % MAP_PAGES, entry / MAP_PAGES);
        ivec2 address = map.previous_window + ((wrapped - map.previous_window) & int(MAP_PAGES - 1u));
        if (any(greaterThanEqual(uvec2(address - map.window), uvec2(MAP_PAGES))))
            PAGE_TABLES[job.first + i] = 0u;
    }
}
