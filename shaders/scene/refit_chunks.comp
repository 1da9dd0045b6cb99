#version 460
// A group finds the box around a chunk of instances, those out of range included.
#include "common/kernel.glsl"

#include "scene/chunk_counts.glsl"

#define LIMIT 2000000000

shared int low[3];
shared int high[3];
shared uint counts;
shared uint non_nanite_casters;

void include(GpuInstance instance) {
    vec3 center = instance.offset;
    vec3 extent = vec3(max(instance.wind_amplitude, instance.wind_bounds));
    vec3 reach = extent;
    [[unroll]] for (int i = 0; i < 3; i++) {
        center += instance.axis[i] * instance.center[i];
        extent += abs(instance.axis[i]) * instance.extent[i];
        reach += abs(instance.axis[i]) * (abs(instance.center[i]) + instance.extent[i]);
    }
    extent += 2.0 + max3(reach) * (1.0 / 32768.0); // for rounding, here and in culling
    [[unroll]] for (int i = 0; i < 3; i++) {
        atomicMin(low[i], instance.cell[i] + int(max(center[i] - extent[i], -1.1e9)));
        atomicMax(high[i], instance.cell[i] + int(min(center[i] + extent[i], 1.1e9)));
    }
    atomicAdd(counts, counts_of(instance.flags));
    atomicAdd(non_nanite_casters, non_nanite_casters_of(instance.flags));
}

void main() {
    bool stopped = halted();
    uint chunk = frame.world.stale_chunks.at[group_index()];
    if (LANE == 0u) {
        low = int[](LIMIT, LIMIT, LIMIT);
        high = int[](-LIMIT, -LIMIT, -LIMIT);
        counts = non_nanite_casters = 0u;
    }
    barrier();
    uint handle = stopped ? NONE : frame.world.members.at[chunk * CHUNK_INSTANCES + LANE];
    if (handle != NONE && has(frame.world.instances.at[handle].flags, INSTANCE_DRAWN << INSTANCE_IN_RANGE_SHIFT))
        include(frame.world.instances.at[handle]);
    barrier();
    if (LANE == 0u && !stopped)
        frame.world.chunks.at[chunk] =
            Chunk(ivec3(low[0], low[1], low[2]), counts, ivec3(high[0], high[1], high[2]), non_nanite_casters);
}
