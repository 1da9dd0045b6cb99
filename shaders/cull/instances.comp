#version 460
// Culls a chunk's instances against one mip view (5.3, 6.2), and queues the nodes that the survivors may draw from.
#include "common/kernel.glsl"
#include "common/tables.glsl"

#include "common/bounds.glsl"
#include "common/caster.glsl"
#include "common/distance.glsl"
#include "cull/lod.glsl"

// Small casters stay out of pages that only coarse marking asked for (3.4).
bool is_detail(Map map, GpuInstance instance, Caster caster, float texels_per_unit) {
    bool nanite = has(instance.flags, INSTANCE_NANITE);
    float threshold = !caster.dynamic ? u.rules.detail_radius.x
                      : nanite        ? u.rules.detail_radius.z
                                      : u.rules.detail_radius.y;
    threshold *= has(map.flags, MAP_PERSPECTIVE) ? max(caster.box.center.z, 1.0) : 1.0;
    vec3 squares = vec3(dot3(instance.axis[0], instance.axis[0]), dot3(instance.axis[1], instance.axis[1]),
                        dot3(instance.axis[2], instance.axis[2]));
    float radius_squared = dot3(squares, instance.extent * instance.extent);
    return radius_squared * texels_per_unit * texels_per_unit < threshold * threshold ||
           (!nanite && rule(RULE_NON_NANITE_IS_DETAIL));
}

// r.Shadow.RadiusThreshold. A cached page would keep the hole after the camera came nearer.
bool is_too_small(Map map, GpuInstance instance) {
    if (CAMERA || !has(map.flags, MAP_UNCACHED) || has(instance.flags, INSTANCE_NANITE))
        return false;
    return squared_radius(instance) < u.rules.squared_radius_threshold * least_of(squared_distances(instance));
}

// What drawing it tells the next frame (8.3).
uint dirty_flags_of(Caster caster, bool blown) {
    uint causes = flag_if(caster.deformation_invalidates, DIRTY_BY_DEFORMATION) |
                  flag_if(caster.wind_invalidates && blown, DIRTY_BY_WPO);
    return (caster.dynamic ? DIRTY_DYNAMIC : DIRTY_STATIC) |
           (causes != 0u ? causes | DIRTY_INVALID_DYNAMIC : flag_if(caster.wind_invalidates, DIRTY_WPO_ALLOWED));
}

Draw make_draw(Map map, uint mip_view, GpuInstance instance, uint handle, Caster caster) {
    uint mip = mip_view % MAP_MIPS;
    float shrink = power_of_two(-int(mip));
    vec3 scale = vec3(shrink, shrink, 1.0);
    bool blown = caster.wind_allowed && wind_blows(instance);
    bool detail = !CAMERA && is_detail(map, instance, caster, map.rows[0].w * shrink);
    Draw draw;
    draw.rows = vec4[](caster.rows[0] * shrink, caster.rows[1] * shrink, caster.rows[2]);
    draw.corner = caster.corner * shrink;
    draw.size = map.size * shrink;
    draw.growth = caster.growth * scale;
    draw.flags = (caster.dynamic ? WANTS_DYNAMIC : WANTS_STATIC) << (detail ? WANTS_DETAIL_SHIFT : 0u) |
                 flag_if(has(map.flags, MAP_PERSPECTIVE), DRAW_PERSPECTIVE) |
                 flag_if(has(map.flags, MAP_SUN), DRAW_SUN) |
                 flag_if(has(map.flags, MAP_MIRRORED) != has(instance.flags, INSTANCE_MIRRORED), DRAW_MIRRORED) |
                 flag_if(caster.dynamic, DRAW_DYNAMIC) | flag_if(has(instance.flags, INSTANCE_NANITE), DRAW_NANITE) |
                 flag_if(instance.pose != 0u, DRAW_POSED) | (instance.flags & INSTANCE_DRAW_BITS) |
                 dirty_flags_of(caster, blown) << DRAW_DIRTY_SHIFT;
    draw.sway = blown ? apply(map.rows, wind_offset(instance)) * scale : vec3(0.0);
    draw.pose = instance.pose;
    draw.bend = vec2(GEOMETRY(MeshArray)[instance.mesh].bend_scale, GEOMETRY(MeshArray)[instance.mesh].bend_offset);
    draw.lod_scale = min(instance.scale * map.rows[0].w * shrink * map.lod_scale, 1e17);
    draw.z_scale = instance.scale * map.rows[2].w;
    draw.nearest = caster.footprint.nearest;
    draw.farthest = map.range > 0.0 ? reciprocal(map.range * map.rows[2].w) : 0.0;
    draw.table = CAMERA ? map.storage : table_of_mip(map.storage, map.storage_halves, mip);
    draw.wrap = CAMERA ? (uint(map.size.x) + PAGE_SIZE - 1u) / PAGE_SIZE : wrap_of(map.window);
    draw.mip_view = mip_view;
    draw.instance = handle;
    return draw;
}

// First and end.
uvec2 candidate_nodes(Draw draw, uint mesh) {
#define MESH GEOMETRY(MeshArray)[mesh]
    bool nanite = has(draw.flags, DRAW_NANITE);
    vec2 allowed = allowed_errors(draw, MESH.lod_center, MESH.lod_radius);
    uint level_count = nanite ? MESH.level_count : 1u;
    uvec2 nodes = uvec2(NONE, 0u);
    for (uint i = 0u; i < level_count; i++) {
        LodLevel level = MESH.levels[i];
        if (!nanite || may_hold_cut(draw, allowed, level.min_error, level.max_parent_error))
            nodes = uvec2(min(nodes.x, level.first_node), level.first_node + level.node_count);
    }
    return uvec2(min(nodes.x, nodes.y), nodes.y);
}

void queue_draw(Draw draw, uint mesh, bool whole_box) {
    uvec2 nodes = candidate_nodes(draw, mesh);
    uint index = queue_reserve(QUEUE_DRAWS, 1u);
    if (index == NONE)
        return;
    ITEMS(DrawArray, QUEUE_DRAWS)[index] = draw;
    uint job = queue_reserve(QUEUE_NODES, nodes.y - nodes.x);
    for (uint node = nodes.x; node < nodes.y && job != NONE; node++)
        ITEMS(PairArray, QUEUE_NODES)[job++] = uvec2(index, node);
    if (CAMERA)
        return;
    uint visible = queue_reserve(QUEUE_VISIBLE, uint(whole_box));
    if (visible != NONE)
        ITEMS(VisibleClusterArray, QUEUE_VISIBLE)[visible] = VisibleCluster(index, NONE, 0u, 0u);
}

void main() {
    bool working;
    ChunkJob job = ITEMS(ChunkJobArray, QUEUE_CHUNKS)[group_item(QUEUE_CHUNKS, working)];
    uint mip_view = job.mip_view;
    uint mip = mip_view % MAP_MIPS;
    Map map = u.target.maps.at[mip_view / MAP_MIPS];
    ivec4 uncached =
        CAMERA ? ivec4(0, 0, MAP_PAGES - 1u, MAP_PAGES - 1u) : unpack_page_rect(u.target.uncached_rects.at[mip_view]);
    uint handle = working ? frame.world.members.at[job.chunk * CHUNK_INSTANCES + LANE] : NONE;
    if (handle == NONE)
        return;
    GpuInstance instance = frame.world.instances.at[handle];
    uint glass = flag_if(has(instance.flags, INSTANCE_HAS_GLASS), MATERIAL_GLASS);
    uint surfaces = 1u << surface_of(instance.flags, 0u) | 1u << surface_of(instance.flags, glass);
    bool shown = has(instance.flags, INSTANCE_VISIBLE) && has(map.surfaces, surfaces);
    if (CAMERA ? !shown : !has(instance.flags, INSTANCE_CASTS))
        return;

    Caster caster = caster_on(map, instance, frame.world.tick);
    Draw draw = make_draw(map, mip_view, instance, handle, caster);
    ivec4 rect = intersect(caster.footprint.rect >> mip, texels_of(uncached));
    draw.rect = pack_rect(rect);
    bool outside = is_empty(caster.footprint.rect);
    bool in_rect = !has(job.flags, CHUNK_COUNTS_ONLY) && !is_empty(rect);
    bool wanted = in_rect && (CAMERA || has(flags_in(draw.table, mip, rect >> PAGE_SHIFT), draw.flags & WANTS_ANY));
    wanted = wanted && !is_too_small(map, instance);
    bool nanite = has(instance.flags, INSTANCE_NANITE);

    uint counted = uint(!nanite);
    uint own = has(job.flags, CHUNK_COUNTS_ONLY) ? 0u : counted;
    uint for_map = has(job.flags, CHUNK_COUNTS_FRUSTUM) ? counted : 0u;
    count(COUNTER_NON_NANITE_TOTAL, outside ? for_map : for_map * (map.mip_end - map.first_mip));
    count(COUNTER_NON_NANITE_FRUSTUM_CULLED, outside ? for_map : 0u);
    count(COUNTER_NON_NANITE_EMPTY_RECT_CULLED, outside ? 0u : (in_rect ? 0u : own) + counted * job.empty_mips);
    count(COUNTER_NON_NANITE_PAGE_MASK_CULLED, in_rect && !wanted ? own : 0u);
    count(COUNTER_NANITE_INSTANCES, uint(nanite && wanted));
    // A posed instance dirties the box of its whole clip, where its next pose may fall.
    if (wanted)
        queue_draw(draw, instance.mesh, !nanite || instance.pose != 0u);
}
