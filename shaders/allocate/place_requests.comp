#version 460
// Gives each level its stretch of the frame's request list. One group.
#include "common/kernel.glsl"
#include "common/scan.glsl"

void main() {
    bool stopped = halted();
    uvec2 share = share_of(stopped ? 0u : u.target.map_count * MAP_MIPS);
    uint requests = 0u;
    uint levels = 0u;
    for (uint mip_view = share.x; mip_view < share.y; mip_view++) {
        uint amount = u.target.levels.at[mip_view].request_count;
        requests += amount;
        levels += uint(amount != 0u);
    }
    uint request_total, level_total;
    requests = group_prefix(requests, request_total);
    levels = group_prefix(levels, level_total);
    for (uint mip_view = share.x; mip_view < share.y; mip_view++) {
        uint amount = u.target.levels.at[mip_view].request_count;
        if (amount == 0u)
            continue;
        u.target.levels.at[mip_view].first_request = requests;
        ITEMS(WordArray, QUEUE_REQUESTED_VIEWS)[levels++] = mip_view;
        requests += amount;
    }
    if (LANE == 0u && !stopped) {
        queue_grow(QUEUE_REQUESTS, request_total);
        queue_grow(QUEUE_REQUESTED_VIEWS, level_total);
    }
}
