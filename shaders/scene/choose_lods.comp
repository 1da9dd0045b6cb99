#version 460
// Gives each instance the LOD for its size on screen, or hides it past its draw distance. The choice is stored in the
// instance and its chunk, so culling pays nothing for it, and passes over the chunks that are wholly out of range.
// Casters that come back are listed for invalidation.
#include "common/kernel.glsl"

#include "common/distance.glsl"
#include "scene/chunk_counts.glsl"

uint lod_for(GpuInstance instance, uint full_mesh, vec4 distances) {
    float screen = min(least_of(distances * frame.world.screen_spreads + frame.world.screen_areas), NO_CAMERA);
    float radius = squared_radius(instance);
    uint count = has(instance.flags, INSTANCE_HAS_LODS) ? GEOMETRY(MeshArray)[full_mesh].lod_count : 0u;
    uint lod = 0u;
    for (uint i = 1u; i <= count; i++)
        lod += uint(radius < GEOMETRY(MeshArray)[full_mesh + i].squared_screen_size * screen);
    return lod;
}

void main() {
    uint chunk = thread_index() / CHUNK_INSTANCES;
    if (thread_index() >= unless_halted(frame.world.choice_count) ||
        !has(frame.world.chunks.at[chunk].counts, CHUNK_BY_DISTANCE))
        return;
    uint handle = frame.world.members.at[thread_index()];
    GpuInstance instance = frame.world.instances.at[handle];
    if (!has(instance.flags, INSTANCE_BY_DISTANCE))
        return;

    vec4 distances = squared_distances(instance);
    float reach = instance.draw_distance * frame.world.draw_distance_scale;
    bool out_of_range = instance.draw_distance > 0.0 && least_of(distances) > reach * reach;
    uint full_mesh = instance.mesh - ((instance.flags & INSTANCE_CHOICE) >> INSTANCE_LOD_SHIFT);
    uint lod = out_of_range ? 0u : lod_for(instance, full_mesh, distances);
    bool drawn = !out_of_range && GEOMETRY(MeshArray)[full_mesh + lod].level_count != 0u;
    uint flags = (instance.flags & ~(INSTANCE_CHOICE | INSTANCE_DRAWN | INSTANCE_WAS_HIDDEN)) |
                 lod << INSTANCE_LOD_SHIFT | flag_if(out_of_range, INSTANCE_OUT_OF_RANGE) |
                 flag_if(drawn, (instance.flags >> INSTANCE_IN_RANGE_SHIFT) & INSTANCE_DRAWN);
    if (flags == instance.flags)
        return;
    if (has(flags, INSTANCE_CASTS) && (instance.flags & (INSTANCE_CASTS | INSTANCE_WAS_HIDDEN)) != INSTANCE_CASTS)
        frame.world.revealed.at[1u + atomicAdd(frame.world.revealed.at[0], 1u)] = handle;
    frame.world.instances.at[handle].flags = flags;
    frame.world.instances.at[handle].mesh = full_mesh + lod;
    atomicAdd(frame.world.chunks.at[chunk].counts, counts_of(flags) - counts_of(instance.flags));
    atomicAdd(frame.world.chunks.at[chunk].non_nanite_casters,
              non_nanite_casters_of(flags) - non_nanite_casters_of(instance.flags));
}
