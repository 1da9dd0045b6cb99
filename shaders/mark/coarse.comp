#version 460
// Asks for a map's coarse pages (3.4): 2x2 around the camera for a sun, and the last mip for a local light.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "mark/request.glsl"

void main() {
    uint index = thread_index();
    if (index >= unless_halted(u.target.map_count) || !has(u.target.maps.at[index].flags, MAP_IN_VIEW))
        return;
    Map map = u.target.maps.at[index];
    count_if(COUNTER_MAPS_FULL, !has(map.flags, MAP_DISTANT));
    count_if(COUNTER_MAPS_SINGLE_PAGE, has(map.flags, MAP_DISTANT));
    if (!has(map.flags, MAP_COARSE))
        return;
    uint mip_view = index * MAP_MIPS + map.mip_end - 1u;
    for (uint i = 0u; i < (has(map.flags, MAP_SUN) ? 4u : 1u); i++)
        request_page(mip_view, table_of(mip_view), uvec2(map.coarse_page) + uvec2(i & 1u, i >> 1), REQUEST_COARSE);
}
