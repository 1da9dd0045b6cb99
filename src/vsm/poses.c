#include "vsm/poses.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "vsm/units.h"

PoseKey pose_key(const Scene *scene, const Instance *instance) {
    if (!instance_is_drawn(instance) || instance->clip == NO_CLIP)
        return (PoseKey){0};
    return (PoseKey){scene->meshes[instance->mesh].serial, instance->clip_start, instance->clip};
}

uint32_t poses_acquire(Poses *poses, Geometry *geometry, const Scene *scene, const Instance *instance) {
    PoseKey key = pose_key(scene, instance);
    if (!key.mesh_serial)
        return 0;
    const StoredMesh *stored = &geometry->meshes[instance->mesh];
    if (hmgeti(poses->table, key) < 0) {
        uint64_t vertices = 0;
        for (size_t i = 0; i < arrlenu(stored->parts); i++)
            vertices += stored->parts[i].set.vertex_count;
        Block block =
            geometry_take(geometry, SECTION_WORDS(Cluster, stored->cluster_count) + SECTION_WORDS(vec4, vertices));
        MeshPose pose = {.key = key, .mesh = instance->mesh, .words = block.words};
        pose.first_cluster = block_place(&block, WORDS_OF(Cluster), stored->cluster_count);
        pose.first_vertex = block_place(&block, WORDS_OF(vec4), vertices);
        hmputs(poses->table, pose);
    }
    MeshPose *pose = hmgetp(poses->table, key);
    pose->users++;
    return pose->first_cluster - stored->parts->first_cluster;
}

void poses_release(Poses *poses, Geometry *geometry, PoseKey key) {
    if (!key.mesh_serial)
        return;
    MeshPose *pose = hmgetp(poses->table, key);
    if (--pose->users)
        return;
    ranges_give_back(&geometry->space, pose->words);
    (void)hmdel(poses->table, key);
}

// Where each pose's data starts in the frame's arrays.
typedef struct {
    uint32_t job, joint, weight;
} Offsets;

typedef struct {
    const Poses *poses;
    const Geometry *geometry;
    const Scene *scene;
    const Offsets *offsets;
    PoseJob *jobs;
    vec4 *joints;
    float *weights;
} Posing;

static void write_joint(vec4 *rows, const Affine *joint) {
    const Vec3 *axis = joint->axis;
    Vec3 x = {axis[0].x, axis[1].x, axis[2].x}, y = {axis[0].y, axis[1].y, axis[2].y};
    Vec3 z = {axis[0].z, axis[1].z, axis[2].z};
    rows[0] = device_row(x), rows[0].w = device_float(joint->origin.x);
    rows[1] = device_row(y), rows[1].w = device_float(joint->origin.y);
    rows[2] = device_row(z), rows[2].w = device_float(joint->origin.z);
}

static Offsets after_part(Offsets at, const MeshPart *part) {
    const Rig *rig = part->mesh->rig;
    return (Offsets){at.job + part->set.cluster_count, at.joint + (rig ? rig->joint_count : 0),
                     at.weight + (rig ? rig->morph_target_count : 0)};
}

static void write_joints(const Posing *posing, const Rig *rig, uint32_t clip, double seconds, Offsets at) {
    Affine *joints = NEW_ARRAY(Affine, rig->joint_count);
    rig_pose(rig, clip, seconds, joints, posing->weights + at.weight);
    for (uint32_t i = 0; i < rig->joint_count; i++)
        write_joint(posing->joints + (size_t)3 * (at.joint + i), &joints[i]);
    free(joints);
}

static void plan_pose(void *context, size_t index) {
    const Posing *posing = context;
    const MeshPose *pose = &posing->poses->table[index];
    const MeshPart *parts = posing->geometry->meshes[pose->mesh].parts;
    Offsets at = posing->offsets[index];
    uint32_t first_vertex = pose->first_vertex;
    for (const MeshPart *part = parts; part < arrend(parts); part++) {
        const Rig *rig = part->mesh->rig;
        if (rig)
            write_joints(posing, rig, mesh_matching_clip(part->mesh, parts->mesh, (uint32_t)pose->key.clip),
                         posing->scene->time - pose->key.start, at);
        for (uint32_t i = 0; i < part->set.cluster_count; i++) {
            uint32_t vertex = part->set.clusters[i].first_vertex, cluster = part->first_cluster + i;
            posing->jobs[at.job + i] = (PoseJob){.cluster = cluster,
                                                 .posed_cluster = pose->first_cluster + cluster - parts->first_cluster,
                                                 .first_posed_vertex = rig ? first_vertex + vertex : NONE,
                                                 .first_rig_vertex = rig ? part->first_rig_vertex + vertex : 0,
                                                 .first_joint = at.joint,
                                                 .first_morph_weight = at.weight};
        }
        first_vertex += part->set.vertex_count;
        at = after_part(at, part);
    }
}

void poses_plan(const Poses *poses, const Geometry *geometry, const Scene *scene, GpuBatch *batch, World *world) {
    size_t count = hmlenu(poses->table);
    if (!count)
        return;
    Offsets *offsets = NEW_ARRAY(Offsets, count + 1);
    for (size_t i = 0; i < count; i++) {
        const MeshPart *parts = geometry->meshes[poses->table[i].mesh].parts;
        offsets[i + 1] = offsets[i];
        for (size_t n = 0; n < arrlenu(parts); n++)
            offsets[i + 1] = after_part(offsets[i + 1], &parts[n]);
    }
    GpuUpload jobs = gpu_batch_upload(batch, offsets[count].job * sizeof(PoseJob));
    GpuUpload joints = gpu_batch_upload(batch, (size_t)offsets[count].joint * 3 * sizeof(vec4));
    GpuUpload weights = gpu_batch_upload(batch, offsets[count].weight * sizeof(float));
    parallel_for(count, plan_pose, &(Posing){poses, geometry, scene, offsets, jobs.host, joints.host, weights.host});
    world->pose_jobs = jobs.place.address;
    world->joints = joints.place.address;
    world->morph_weights = weights.place.address;
    world->pose_job_count = offsets[count].job;
    free(offsets);
}

void poses_free(Poses *poses) {
    hmfree(poses->table);
}
