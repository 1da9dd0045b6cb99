#version 460
// Forgets the virtual pages of maps that are new or dropped, and those that panned out of a window.
#include "common/kernel.glsl"
#include "common/tables.glsl"

void main() {
    TableJob job = u.paging.table_jobs.at[group_index()];
    Map map = u.target.maps.at[job.map];
    uint words = unless_halted(job.count);
    uint saved = previous_table_of_sun(map.storage, map.storage_halves) - map.storage;
    for (uint i = LANE; i < (job.kind == TABLE_JOB_SAVE ? words : 0u); i += LANES) {
        TABLES[job.first + saved + i] = TABLES[job.first + i];
        TABLES[job.first + i] = 0u;
    }
    for (uint i = LANE; i < (job.kind == TABLE_JOB_ZERO ? words / 4u : 0u); i += LANES)
        AS(QuadArray, u.target.tables).at[job.first / 4u + i] = uvec4(0u);
    for (uint i = LANE; i < (job.kind == TABLE_JOB_PAN ? words : 0u); i += LANES) {
        uint entry = job.first + i - map.storage;
        ivec2 wrapped = ivec2(entry % MAP_PAGES, entry / MAP_PAGES);
        ivec2 address = map.previous_window + ((wrapped - map.previous_window) & int(MAP_PAGES - 1u));
        if (any(greaterThanEqual(uvec2(address - map.window), uvec2(MAP_PAGES))))
            TABLES[job.first + i] = 0u;
    }
}
