#version 460
// Skins and morphs one cluster into a copy of it, whose box fits the pose.
#include "common/kernel.glsl"

shared int low[3];
shared int high[3];

// Its own inverse, and orders floats as integers.
int ordered(int bits) {
    return bits ^ ((bits >> 31) & 0x7fffffff);
}

vec3 posed(PoseJob job, RigVertex vertex) {
    vec3 morphed = vertex.bind_position;
    for (uint i = 0u; i < vertex.morph_delta_count; i++) {
        MorphDelta morph = GEOMETRY(MorphDeltaArray)[vertex.first_morph_delta + i];
        morphed += morph.delta * uintBitsToFloat(frame.world.morph_weights.at[job.first_morph_weight + morph.target]);
    }
    vec3 position = vec3(0.0);
    for (uint i = 0u; i < vertex.joint_weight_count; i++) {
        JointWeight influence = GEOMETRY(JointWeightArray)[vertex.first_joint_weight + i];
        [[unroll]] for (uint axis = 0u; axis < 3u; axis++) {
            vec4 row = frame.world.joints.at[(job.first_joint + influence.joint) * 3u + axis];
            position[axis] += (dot3(row.xyz, morphed) + row.w) * influence.weight;
        }
    }
    return position;
}

void main() {
    PoseJob job = frame.world.pose_jobs.at[group_index()];
    Cluster cluster = GEOMETRY(ClusterArray)[job.cluster];
    bool rigged = job.first_posed_vertex != NONE;
    uint vertex_count = unless_halted(rigged ? cluster.vertex_count : 0u);
    if (LANE < 3u) {
        low[LANE] = 0x7fffffff;
        high[LANE] = -0x7fffffff;
    }
    barrier();
    vec3 least = vec3(1e30);
    vec3 most = vec3(-1e30);
    for (uint i = LANE; i < vertex_count; i += LANES) {
        vec3 position = posed(job, GEOMETRY(RigVertexArray)[job.first_rig_vertex + i]);
        GEOMETRY(Vec4Array)[job.first_posed_vertex + i] = vec4(position, 0.0);
        least = min(least, position);
        most = max(most, position);
    }
    [[unroll]] for (int i = 0; i < 3; i++) {
        atomicMin(low[i], ordered(floatBitsToInt(least[i])));
        atomicMax(high[i], ordered(floatBitsToInt(most[i])));
    }
    barrier();
    if (LANE != 0u || halted())
        return;
    least = intBitsToFloat(ivec3(ordered(low[0]), ordered(low[1]), ordered(low[2])));
    most = intBitsToFloat(ivec3(ordered(high[0]), ordered(high[1]), ordered(high[2])));
    if (rigged) {
        cluster.center = (least + most) * 0.5;
        cluster.extent = (most - least) * 0.5;
        cluster.first_vertex = job.first_posed_vertex;
    }
    GEOMETRY(ClusterArray)[job.posed_cluster] = cluster;
}
