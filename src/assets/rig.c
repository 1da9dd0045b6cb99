#include "assets/rig.h"

#include "assets/floats.h"
#include "base/memory.h"

void rig_free(Rig *rig) {
    if (!rig)
        return;
    for (uint32_t i = 0; i < rig->clip_count; i++)
        free(rig->clips[i].name);
    free(rig->clips);
    arrfree(rig->vertices);
    arrfree(rig->joint_weights);
    arrfree(rig->morph_deltas);
    motion_release(rig->motion->shared);
    arrfree(rig->motion->bones);
    arrfree(rig->motion->joints);
    arrfree(rig->motion->targets);
    free(rig->motion);
    free(rig);
}

static void pose_joints(const RigMotion *motion, uint32_t clip, double time, Affine *joints) {
    Affine *worlds = NEW_ARRAY(Affine, arrlenu(motion->bones));
    for (size_t i = 0; i < arrlenu(motion->bones); i++) {
        Bone bone = motion->bones[i];
        Affine local = motion_local(&motion->shared->nodes[bone.node], clip, time);
        worlds[i] = bone.parent == NONE ? local : affine_multiply(&worlds[bone.parent], &local);
    }
    for (size_t i = 0; i < arrlenu(motion->joints); i++) {
        const Joint *joint = &motion->joints[i];
        joints[i] =
            joint->bone == NONE ? joint->inverse_bind : affine_multiply(&worlds[joint->bone], &joint->inverse_bind);
    }
    free(worlds);
}

void rig_pose(const Rig *rig, uint32_t clip, double seconds, Affine *joints, float *morph_weights) {
    const RigMotion *motion = rig->motion;
    double time = motion_looped_time(motion->shared, clip, seconds);
    pose_joints(motion, clip, time, joints);
    for (size_t i = 0; i < arrlenu(motion->targets); i++) {
        MorphTarget target = motion->targets[i];
        const Track *track = motion_track(&motion->shared->nodes[target.node], clip, TRACK_WEIGHTS);
        morph_weights[i] = track ? narrow(track_number(track, target.component, time)) : target.rest_weight;
    }
}

Vec3 rig_position(const Rig *rig, uint32_t vertex, const Affine *joints, const float *morph_weights) {
    const RigVertex *source = &rig->vertices[vertex];
    Vec3 morphed = widen3(source->bind_position);
    for (uint32_t i = 0; i < source->morph_delta_count; i++) {
        MorphDelta morph = rig->morph_deltas[source->first_morph_delta + i];
        morphed = vec3_add(morphed, vec3_scale(widen3(morph.delta), morph_weights[morph.target]));
    }
    Vec3 posed = {0};
    for (uint32_t i = 0; i < source->joint_weight_count; i++) {
        JointWeight influence = rig->joint_weights[source->first_joint_weight + i];
        posed = vec3_add(posed, vec3_scale(affine_point(&joints[influence.joint], morphed), influence.weight));
    }
    return posed;
}
