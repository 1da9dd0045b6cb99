#version 460
// Culls groups of instances against a map's levels. A group is counted at once only where all of it is culled for one
// reason, so the counters are those of testing each instance.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "common/bounds.glsl"

Footprint group_footprint(Map map, Group group) {
    ivec3 center = (group.low >> 1) + (group.high >> 1);
    Placement placement = place(map, center, vec3(0.0));
    vec4 rows[3] = map.rows;
    [[unroll]] for (int i = 0; i < 3; i++)
        rows[i].w = placement.origin[i];
    vec3 extent = vec3((group.high >> 1) - (group.low >> 1) + 2);
    // Rounding in one axis follows the distance along all three.
    float distance = has(map.flags, MAP_SUN) ? 0.0 : max3(abs(vec3(center - map.cell)));
    extent += (distance + max3(extent)) * GROUP_MARGIN;
    return footprint_on(map, view_box(rows, vec3(0.0), extent, vec3(0.0), GROUP_MARGIN), placement.corner);
}

void main() {
    uint map_index = gl_WorkGroupID.y;
    Map map = u.target.maps.at[map_index];
    uint index = gl_WorkGroupID.x * LANES + LANE;
    if (halted() || !has(map.flags, MAP_IN_VIEW) || index >= max(u.world.group_count, 1u))
        return;
    Group group = u.world.groups.at[index];
    bool occupied = index < u.world.group_count && has(group.flags, CAMERA ? INSTANCE_VISIBLE : INSTANCE_CASTS);
    uint counted = occupied && !CAMERA ? group.non_nanite_casters : 0u;
    Footprint footprint = group_footprint(map, group);
    if (!rule(RULE_GROUP_CULLING))
        footprint = Footprint(ivec4(0, 0, map.size - 1.0), 1.0, false);
    bool on_map = occupied && !is_empty(footprint.rect);

    uint visited_mips = CAMERA ? uint(on_map) : 0u;
    uint views = 0u, empty_levels = 0u, cached_levels = 0u;
    for (uint mip = map.first_mip; mip < map.mip_end && !CAMERA; mip++) {
        ivec4 uncached = level_rect(u.target.levels.at[map_index * MAP_MIPS + mip].uncached);
        views += uint(!is_empty(uncached));
        if (!on_map)
            continue;
        ivec4 pages = footprint.rect >> (mip + PAGE_SHIFT);
        ivec4 overlap = intersect(pages, uncached);
        if (is_empty(overlap))
            empty_levels++;
        else if ((counted == 0u || (footprint.inside && overlap == pages)) &&
                 !has(flags_in(table_of_level(map.storage, map.storage_halves, mip), mip, overlap), WANTS_ANY))
            cached_levels++;
        else
            visited_mips |= 1u << mip;
    }

    // At the map's edge, each instance must say whether it is outside or merely misses the rectangle.
    uint unsure_levels = footprint.inside || counted == 0u ? 0u : empty_levels;
    bool counts_only = visited_mips == 0u && unsure_levels != 0u;
    uint job = queue_reserve(QUEUE_GROUPS, counts_only ? 1u : bitCount(visited_mips));
    uint carried = unsure_levels;
    for (uint left = counts_only ? 1u : visited_mips; left != 0u && job != NONE; left &= left - 1u) {
        ITEMS(GroupJobArray, QUEUE_GROUPS)[job++] =
            GroupJob(index, map_index * MAP_MIPS + findLSB(left), carried, uint(counts_only));
        carried = 0u;
    }

    uint levels = map.mip_end - map.first_mip;
    count_in_pass(COUNTER_NANITE_VIEWS, index == 0u ? views : 0u);
    count_in_pass(COUNTER_NON_NANITE_TOTAL, counted * levels);
    count_in_pass(COUNTER_NON_NANITE_FRUSTUM_CULLED, on_map ? 0u : counted * levels);
    count_in_pass(COUNTER_NON_NANITE_EMPTY_RECT_CULLED, counted * (empty_levels - unsure_levels));
    count_in_pass(COUNTER_NON_NANITE_PAGE_MASK_CULLED, counted * cached_levels);
}
