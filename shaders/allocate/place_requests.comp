#version 460
// Gives each mip view its stretch of the frame's requests, and records the pool's load. One group.
#include "common/kernel.glsl"
#include "common/scan.glsl"

void main() {
    bool stopped = halted();
    uvec2 share = share_of(stopped ? 0u : u.target.map_count * MAP_MIPS);
    uint requests = 0u;
    uint views = 0u;
    for (uint mip_view = share.x; mip_view < share.y; mip_view++) {
        uint amount = u.paging.view_requests.at[mip_view].count;
        requests += amount;
        views += uint(amount != 0u);
    }
    uint request_total, view_total;
    requests = group_prefix(requests, request_total);
    views = group_prefix(views, view_total);
    for (uint mip_view = share.x; mip_view < share.y; mip_view++) {
        uint amount = u.paging.view_requests.at[mip_view].count;
        if (amount == 0u)
            continue;
        u.paging.view_requests.at[mip_view].first = requests;
        ITEMS(WordArray, QUEUE_REQUESTED_VIEWS)[views++] = mip_view;
        requests += amount;
    }
    if (LANE == 0u && !stopped) {
        u.paging.feedback.at[0].history[frame.world.tick & 1u] =
            uvec4(request_total, u.target.slot_count, u.paging.feedback.at[0].bias, 0u);
        queue_grow(QUEUE_REQUESTS, request_total);
        queue_grow(QUEUE_REQUESTED_VIEWS, view_total);
    }
}
