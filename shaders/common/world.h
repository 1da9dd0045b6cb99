// The scene on the device. World lengths are in centimetres, which makes a sun's texel a power of two. A position is
// a whole `cell` plus an `offset`, so that it is as precise 20 km out as at the origin.
#ifndef COMMON_WORLD_H
#define COMMON_WORLD_H

#include "common/geometry.h"

#define CHUNK_INSTANCES 32u
#define REVEALED_PER_GROUP 4096u // of World.revealed, in invalidate/revealed.comp

// All geometry is one buffer, and each index counts items of its own type from the buffer's start.
// A mesh is followed by one of these for each of its LODs, which have one level, or none if they draw nothing.
SHARED_STRUCT(GpuMesh) {
    vec3 lod_center;
    float lod_radius;
    uint level_count;
    uint triangle_count; // without glass
    float bend_scale;    // with bend_offset, maps a vertex's y to its height in the mesh, from 0 to 1
    float bend_offset;
    float radius;              // of a sphere around the full mesh at rest, about the centre of its box
    float squared_screen_size; // under which this LOD takes over
    uint lod_count;
    uint padding;
    LodLevel levels[MAX_LOD_LEVELS];
};

// On the device, Cluster.material is these bits below the index of an AlphaMask.
#define MATERIAL_TWO_SIDED 1u
#define MATERIAL_MASKED 2u
#define MATERIAL_GLASS 4u
#define MATERIAL_MASK_SHIFT 3u

// The pairs are for u and v. Every wrap mode is the same steps: clamp the texel's coordinate, take it modulo the
// period, and mirror what is past the size.
SHARED_STRUCT(AlphaMask) {
    uint first_word;
    uint graded; // 1 if it has a byte for each texel, and not a bit
    uvec2 size;
    vec2 least, greatest;
    uvec2 period;
    uvec2 inverse_period; // times 2^32, rounded down
    uvec2 bias;           // whole periods that make `least` positive
    uvec2 kept_bits;      // of a clamped coordinate, if that is all that wrapping takes; otherwise 0
};

#define INSTANCE_VISIBLE 0x1u
#define INSTANCE_CASTS 0x2u
#define INSTANCE_NANITE 0x4u
#define INSTANCE_MIRRORED 0x8u
#define INSTANCE_DEFORMING 0x10u
#define INSTANCE_RIGID 0x20u // wind and deformation invalidate nothing
#define INSTANCE_WIND_EVERYWHERE 0x40u
#define INSTANCE_HAS_GLASS 0x80u
#define INSTANCE_SURFACE_SHIFT 8u       // 3 bits
#define INSTANCE_RESIDENT_LOD_SHIFT 11u // 5 bits
#define INSTANCE_DRAW_BITS 0xff00u      // those two, which Draw.flags has in the same place
#define INSTANCE_WIND_LEVEL_SHIFT 16u   // 6 bits: floor(log2(wind_distance))
#define INSTANCE_DRAWN (INSTANCE_VISIBLE | INSTANCE_CASTS)
#define INSTANCE_IN_RANGE_SHIFT 22u // 2 bits: what it has of INSTANCE_DRAWN while it is in range
#define INSTANCE_HAS_LODS 0x1000000u
#define INSTANCE_BY_DISTANCE 0x2000000u // it has LODs or a draw distance
// What scene/choose_lods.comp chose. The host sends every instance as in range, at LOD 0.
#define INSTANCE_OUT_OF_RANGE 0x4000000u
#define INSTANCE_LOD_SHIFT 27u // 4 bits
#define INSTANCE_CHOICE 0x7c000000u
// Between an update and that choice: distance kept the state that was replaced from casting.
#define INSTANCE_WAS_HIDDEN 0x80000000u

#ifdef VULKAN // Surface in C
#define SURFACE_UNLIT 1u
#define SURFACE_SUBSURFACE 2u
#define SURFACE_WATER 3u
#define SURFACE_TRANSLUCENT 4u
#define SURFACE_HAIR 5u
#define SURFACE_FIRST_PERSON 6u

// `flags` are an instance's or its draw's. Water transmits light too, and stays water.
uint surface_of(uint flags, uint material) {
    uint surface = (flags >> INSTANCE_SURFACE_SHIFT) & 7u;
    return (material & MATERIAL_GLASS) != 0u && surface != SURFACE_WATER ? SURFACE_TRANSLUCENT : surface;
}
#endif

// A tick counts replayed frames from 1, and 0 means never.
SHARED_STRUCT(GpuInstance) {
    vec3 axis[3];
    ivec3 cell;
    vec3 offset;
    uint flags;  // 0 in a free handle
    vec3 center; // of the mesh's box, over the whole clip if it is animated
    uint mesh;   // of the chosen LOD
    vec3 extent;
    uint pose; // added to a cluster's index to find its posed copy; 0 at rest
    float wind_amplitude;
    float wind_bounds;
    float wind_distance;
    uint wind_frequency; // in 1/65536 Hz
    float scale;         // the most that `axis` stretches a length
    uint changed_tick;
    uint deformed_tick;  // when it last stopped deforming
    float draw_distance; // 0 for none
};

// A change to an instance. Most only give it another position, and bring no whole state.
SHARED_STRUCT(InstanceUpdate) {
    ivec3 cell;
    uint handle;
    vec3 offset;
    uint state; // in World.new_states, or NONE for a move to `cell` and `offset` that sets `changed_tick`
};

// Chunk.counts has a byte for each of these: how many of its instances have the INSTANCE_ flag of the same name.
#define CHUNK_VISIBLE 0xffu
#define CHUNK_CASTS 0xff00u
#define CHUNK_BY_DISTANCE 0xff0000u

// The box around CHUNK_INSTANCES instances that lie close together.
SHARED_STRUCT(Chunk) {
    ivec3 low;
    uint counts;
    ivec3 high;
    uint non_nanite_casters;
};

// Deforms one cluster.
SHARED_STRUCT(PoseJob) {
    uint cluster;
    uint posed_cluster;
    uint first_posed_vertex; // NONE for a LOD without a rig, whose cluster is only copied
    uint first_rig_vertex;
    uint first_joint; // three rows each
    uint first_morph_weight;
};

SHARED_ARRAY(MeshArray, GpuMesh, 16);
SHARED_ARRAY(ClusterArray, Cluster, 16);
SHARED_ARRAY(NodeArray, ClusterNode, 8);
SHARED_ARRAY(AlphaMaskArray, AlphaMask, 16);
SHARED_ARRAY(RigVertexArray, RigVertex, 4);
SHARED_ARRAY(JointWeightArray, JointWeight, 8);
SHARED_ARRAY(MorphDeltaArray, MorphDelta, 16);
SHARED_ARRAY(InstanceArray, GpuInstance, 16);
SHARED_ARRAY(InstanceUpdateArray, InstanceUpdate, 16);
SHARED_ARRAY(ChunkArray, Chunk, 16);
SHARED_ARRAY(PoseJobArray, PoseJob, 8);

SHARED_STRUCT(World) {
    WordArray geometry;
    InstanceArray instances;
    InstanceUpdateArray updates; // this frame's
    InstanceArray new_states;
    InstanceArray before; // for each update, the state that it replaced
    WordArray members;    // CHUNK_INSTANCES handles for each chunk
    ChunkArray chunks;
    WordArray stale_chunks;
    PoseJobArray pose_jobs;
    Vec4Array joints;
    WordArray morph_weights;
    WordArray revealed; // a count, then the handles that distance has stopped hiding from lights in this frame
    uint update_count;
    uint chunk_count;
    uint stale_chunk_count;
    uint pose_job_count;
    uint tick;
    uint time; // in 1/65536 s, wrapping
    uint eye_count;
    uint choice_count; // of members, if any instance has INSTANCE_BY_DISTANCE; otherwise 0
    ivec4 eyes[4];     // the cameras' cells
    // For each camera, the square of half the screen's shorter side is this times a squared distance, plus that.
    vec4 screen_spreads;
    vec4 screen_areas;
    float draw_distance_scale;
    uint most_revealed; // the instances with INSTANCE_BY_DISTANCE
    uint padding[2];
};

#endif
