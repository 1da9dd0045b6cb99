#version 460
// Culls chunks of instances against a map's mips. A chunk is counted at once only where all of it is culled for one
// reason, so the counters are those of testing each instance.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "common/bounds.glsl"

Footprint chunk_footprint(Map map, Chunk chunk) {
    ivec3 center = (chunk.low >> 1) + (chunk.high >> 1);
    Placement placement = place(map, center, vec3(0.0));
    vec4 rows[3] = map.rows;
    [[unroll]] for (int i = 0; i < 3; i++) {
        rows[i].w = placement.origin[i];
    }
    vec3 extent = vec3((chunk.high >> 1) - (chunk.low >> 1) + 2);
    // Rounding in one axis follows the distance along all three.
    float distance = has(map.flags, MAP_SUN) ? 0.0 : max3(abs(vec3(center - map.cell)));
    extent += (distance + max3(extent)) * CHUNK_MARGIN;
    return footprint_on(map, view_box(rows, vec3(0.0), extent, vec3(0.0), CHUNK_MARGIN), placement.corner);
}

// Pairs of non-Nanite caster and mip view, by what became of them. One outside the map counts once for all its mips.
struct Counts {
    uint outside, inside; // casters
    uint empty_rect, cached;
};

// A cheap first test, which most chunks fail for a local light. The gap is halved, against overflow and rounding.
bool may_reach(Map map, Chunk chunk) {
    vec3 gap = vec3(max(max((chunk.low >> 1) - (map.cell >> 1), (map.cell >> 1) - (chunk.high >> 1)) - 2, 0));
    return map.range == 0.0 || !rule(RULE_CHUNK_CULLING) || max3(gap) < map.range;
}

void cull(Map map, uint map_index, Chunk chunk, uint index, uint counted, inout Counts counts) {
    Footprint footprint = chunk_footprint(map, chunk);
    if (!rule(RULE_CHUNK_CULLING))
        footprint = Footprint(ivec4(0, 0, map.size - 1.0), 1.0, false);
    bool on_map = !is_empty(footprint.rect);
    uint wanted_mips = CAMERA ? uint(on_map) : 0u;
    uint empty_mips = 0u, cached_mips = 0u;
    for (uint mip = map.first_mip; mip < map.mip_end && on_map && !CAMERA; mip++) {
        ivec4 pages = footprint.rect >> (mip + PAGE_SHIFT);
        ivec4 overlap = intersect(pages, unpack_page_rect(u.target.uncached_rects.at[map_index * MAP_MIPS + mip]));
        if (is_empty(overlap))
            empty_mips++;
        else if ((counted == 0u || (footprint.inside && overlap == pages)) &&
                 !has(flags_in(table_of_mip(map.storage, map.storage_halves, mip), mip, overlap), WANTS_ANY))
            cached_mips++;
        else
            wanted_mips |= 1u << mip;
    }

    // At the map's edge, each instance must say whether it is outside or merely misses the rectangle.
    uint unsure_mips = footprint.inside || counted == 0u ? 0u : empty_mips;
    bool counts_only = wanted_mips == 0u && unsure_mips != 0u;
    uint job = queue_reserve(QUEUE_CHUNKS, counts_only ? 1u : bitCount(wanted_mips));
    ChunkJob next =
        ChunkJob(index, 0u, unsure_mips,
                 flag_if(counts_only, CHUNK_COUNTS_ONLY) | flag_if(!footprint.inside, CHUNK_COUNTS_FRUSTUM));
    for (uint left = counts_only ? 1u : wanted_mips; left != 0u && job != NONE; left &= left - 1u) {
        next.mip_view = map_index * MAP_MIPS + findLSB(left);
        ITEMS(ChunkJobArray, QUEUE_CHUNKS)[job++] = next;
        next.empty_mips = next.flags = 0u;
    }
    counts.outside += on_map ? 0u : counted;
    counts.inside += on_map && footprint.inside ? counted : 0u;
    counts.empty_rect += counted * (empty_mips - unsure_mips);
    counts.cached += counted * cached_mips;
}

// A thread takes `arguments.index` chunks, LANES apart.
void main() {
    uint map_index = gl_WorkGroupID.y;
    if (map_index >= unless_halted(u.target.map_count))
        return;
    Map map = u.target.maps.at[map_index];
    if (!has(map.flags, MAP_IN_VIEW))
        return;
    uint mips = map.mip_end - map.first_mip;
    uint first = gl_WorkGroupID.x * LANES * arguments.index;
    uint end = min(first + LANES * arguments.index, frame.world.chunk_count);
    Counts counts = Counts(0u, 0u, 0u, 0u);
    while (first < end) {
        Chunk chunk;
        uint index, counted;
        bool near;
        do {
            index = first + LANE;
            first += LANES;
            chunk = frame.world.chunks.at[min(index, end - 1u)];
            bool occupied = index < end && has(chunk.counts, CAMERA ? CHUNK_VISIBLE : CHUNK_CASTS);
            counted = occupied && !CAMERA ? chunk.non_nanite_casters : 0u;
            near = occupied && may_reach(map, chunk);
            counts.outside += near ? 0u : counted;
        } while (first < end && !subgroupAny(near));
        if (near)
            cull(map, map_index, chunk, index, counted, counts);
    }

    bool counts_view = !CAMERA && gl_WorkGroupID.x == 0u && LANE < MAP_MIPS;
    count(COUNTER_NANITE_VIEWS,
          uint(counts_view && !is_empty(unpack_page_rect(u.target.uncached_rects.at[map_index * MAP_MIPS + LANE]))));
    count(COUNTER_NON_NANITE_TOTAL, counts.outside + counts.inside * mips);
    count(COUNTER_NON_NANITE_FRUSTUM_CULLED, counts.outside);
    count(COUNTER_NON_NANITE_EMPTY_RECT_CULLED, counts.empty_rect);
    count(COUNTER_NON_NANITE_PAGE_MASK_CULLED, counts.cached);
}
