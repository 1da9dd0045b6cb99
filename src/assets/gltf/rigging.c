#include "assets/gltf/rigging.h"

#include "assets/floats.h"
#include "base/memory.h"

#define MAX_RIG_ENTRIES ((size_t)1 << 26) // joint weights and morph deltas together

enum { STILL_JOINT = 0 };
// Counted for every clip of every mesh, which bounds their memory too.
enum { CLIP_WORK = 100 };

static uint32_t add_joint(Rigging *rigging, Joint joint) {
    arrput(rigging->rig->motion->joints, joint);
    return rigging->rig->joint_count++;
}

Rigging rigging_begin(Model *model) {
    Rigging rigging = {.model = model, .rig = NEW(Rig)};
    rigging.rig->motion = NEW(RigMotion);
    rigging.rig->motion->shared = motion_retain(model->motion);
    add_joint(&rigging, (Joint){NONE, AFFINE_IDENTITY});
    return rigging;
}

// NOLINTNEXTLINE(misc-no-recursion): load_nodes() has bounded the depth.
static uint32_t bone_of(Rigging *rigging, uint32_t node) {
    if (node == NONE)
        return NONE;
    ptrdiff_t known = hmgeti(rigging->node_bones, node);
    if (known >= 0)
        return rigging->node_bones[known].value;
    Bone bone = {node, bone_of(rigging, rigging->model->motion->nodes[node].parent)};
    uint32_t index = (uint32_t)arrlenu(rigging->rig->motion->bones);
    arrput(rigging->rig->motion->bones, bone);
    hmput(rigging->node_bones, node, index);
    return index;
}

static Affine inverse_bind(Model *model, const Accessor *matrices, uint32_t joint) {
    if (!matrices->data)
        return AFFINE_IDENTITY;
    if (joint >= matrices->count) {
        model_fail(model, "it has more joints than inverse bind matrices");
        return AFFINE_IDENTITY;
    }
    double matrix[16];
    for (uint32_t i = 0; i < 16; i++)
        matrix[i] = accessor_number(matrices, joint, i);
    Affine result = affine_from_columns(matrix);
    check_transform(model, &result);
    return result;
}

static void add_skin(Rigging *rigging, uint32_t skin) {
    Model *model = rigging->model;
    const cJSON *json = model->tables[SKINS][skin];
    uint32_t index = field_index(model, json, "inverseBindMatrices", ACCESSORS);
    Accessor matrices = {0};
    if (index != NONE)
        load_accessor(model, index, 16, &matrices);
    hmput(rigging->skin_joints, skin, rigging->rig->joint_count);
    const cJSON *item = field_array(model, json, "joints");
    if (!item)
        model_fail(model, "it has no joints");
    for (uint32_t i = 0; item && model_reserve(model, sizeof(Joint)) && !model->failed; item = item->next, i++) {
        uint32_t bone = bone_of(rigging, item_index(model, item, NODES));
        add_joint(rigging, (Joint){bone, inverse_bind(model, &matrices, i)});
    }
    model_check(model, SKINS, skin);
}

static void add_targets(Rigging *rigging, uint32_t node) {
    Model *model = rigging->model;
    uint32_t mesh = model->file_nodes[node].mesh;
    uint32_t count = model->meshes[mesh].target_count;
    double weights[MAX_MORPH_TARGETS] = {0};
    if (count > 0 && !field_numbers(model, model->tables[NODES][node], "weights", weights, count))
        field_numbers(model, model->tables[MESHES][mesh], "weights", weights, count);
    for (uint32_t i = 0; i < count; i++) {
        if (fabs(weights[i]) > MAX_COORDINATE)
            model_fail(model, "a morph weight is %g", weights[i]);
        else
            arrput(rigging->rig->motion->targets, ((MorphTarget){node, i, narrow(weights[i])}));
    }
    rigging->rig->morph_target_count = (uint32_t)arrlenu(rigging->rig->motion->targets);
}

static bool joint_mirrors(const Rigging *rigging, uint32_t index) {
    const RigMotion *motion = rigging->rig->motion;
    const Joint *joint = &motion->joints[index];
    if (joint->bone == NONE)
        return false;
    const Affine *world = &rigging->model->file_nodes[motion->bones[joint->bone].node].world;
    return affine_determinant(world) * affine_determinant(&joint->inverse_bind) < 0;
}

Binding rigging_bind(Rigging *rigging, uint32_t node, uint32_t followed) {
    Model *model = rigging->model;
    Binding binding = {.first_joint = STILL_JOINT, .first_target = rigging->rig->morph_target_count};
    uint32_t skin = model->file_nodes[node].skin;
    if (skin != NONE) {
        if (hmgeti(rigging->skin_joints, skin) < 0)
            add_skin(rigging, skin);
        binding.first_joint = hmget(rigging->skin_joints, skin);
        binding.skin_size = (uint32_t)cJSON_GetArraySize(field(model->tables[SKINS][skin], "joints"));
        model_spend(model, binding.skin_size);
    } else if (followed != NONE) {
        binding.first_joint = add_joint(rigging, (Joint){bone_of(rigging, followed), AFFINE_IDENTITY});
    }
    add_targets(rigging, node);
    binding.mirrored = !model->failed && joint_mirrors(rigging, binding.first_joint);
    return binding;
}

// Weights are scaled to sum to 1. A vertex without any follows the first joint.
static void add_joint_weights(Rigging *rigging, const Binding *binding, const Primitive *primitive, uint32_t element) {
    JointWeight found[4 * MAX_JOINT_SETS] = {{binding->first_joint, 1}};
    uint32_t count = 0;
    double sum = 0;
    for (uint32_t i = 0; binding->skin_size && i < 4 * primitive->joint_set_count; i++) {
        double weight = accessor_number(&primitive->weights[i / 4], element, i % 4);
        double joint = accessor_number(&primitive->joints[i / 4], element, i % 4);
        if (!isfinite(weight))
            model_fail(rigging->model, "a joint weight is %g", weight);
        else if (weight > 0 && !(joint >= 0 && joint < binding->skin_size))
            model_fail(rigging->model, "a vertex has joint %g of a skin of %u", joint, binding->skin_size);
        else if (weight > 0) {
            found[count++] = (JointWeight){binding->first_joint + (uint32_t)joint, (float)weight};
            sum += weight;
        }
    }
    for (uint32_t i = 0; i < MAX(count, 1); i++) {
        found[i].weight = count ? narrow(found[i].weight / sum) : 1;
        arrput(rigging->rig->joint_weights, found[i]);
    }
}

static void add_morph_deltas(Rigging *rigging, const Binding *binding, const Primitive *primitive, uint32_t element,
                             const Affine *placement) {
    for (uint32_t i = 0; i < primitive->target_count; i++) {
        if (!primitive->targets[i].data)
            continue;
        Vec3 delta = affine_vector(placement, accessor_vec3(&primitive->targets[i], element));
        if (!vec3_equal(delta, (Vec3){0})) {
            MorphDelta morph = {binding->first_target + i, checked_position(rigging->model, delta)};
            arrput(rigging->rig->morph_deltas, morph);
        }
    }
}

void rigging_add_vertices(Rigging *rigging, const Binding *binding, const Primitive *primitive,
                          const Affine *placement) {
    Rig *rig = rigging->rig;
    model_spend(rigging->model, (double)primitive->vertex_count * primitive->target_count);
    for (uint32_t i = 0; i < primitive->vertex_count && !rigging->model->failed; i++) {
        uint32_t element = primitive->vertices[i];
        Vec3 position = affine_point(placement, accessor_vec3(&primitive->positions, element));
        RigVertex vertex = {.bind_position = checked_position(rigging->model, position),
                            .first_joint_weight = rig->joint_weight_count,
                            .first_morph_delta = rig->morph_delta_count};
        add_joint_weights(rigging, binding, primitive, element);
        add_morph_deltas(rigging, binding, primitive, element, placement);
        rig->joint_weight_count = (uint32_t)arrlenu(rig->joint_weights);
        rig->morph_delta_count = (uint32_t)arrlenu(rig->morph_deltas);
        vertex.joint_weight_count = rig->joint_weight_count - vertex.first_joint_weight;
        vertex.morph_delta_count = rig->morph_delta_count - vertex.first_morph_delta;
        arrput(rig->vertices, vertex);
        if ((size_t)rig->joint_weight_count + rig->morph_delta_count > MAX_RIG_ENTRIES)
            model_fail(rigging->model, "it has more than the limit of %zu joint weights and morph deltas",
                       MAX_RIG_ENTRIES);
    }
}

static void pose_at_rest(Model *model, const Rig *rig, Mesh *mesh) {
    Affine *joints = NEW_ARRAY(Affine, rig->joint_count);
    float *weights = NEW_ARRAY(float, rig->morph_target_count);
    rig_pose(rig, NONE, 0, joints, weights);
    for (uint32_t i = 0; i < mesh->vertex_count; i++)
        mesh->positions[i] = checked_position(model, rig_position(rig, i, joints, weights));
    mesh->bounds = box_of_points(mesh->positions, mesh->vertex_count);
    free(joints);
    free(weights);
}

// Returns whether any of them moves the mesh.
static bool add_clips(Model *model, Rig *rig, const Mesh *mesh) {
    rig->clips = NEW_ARRAY(Clip, arrlenu(model->animations));
    bool moved = false;
    for (uint32_t i = 0; i < arrlenu(model->animations); i++) {
        const GltfAnimation *animation = &model->animations[i];
        rig->clips[rig->clip_count++] = (Clip){copy_text(animation->name), animation->duration, mesh->bounds};
        double work = rig_clip_work(rig, i);
        moved |= work > 0;
        if (!model_spend(model, work + (double)arrlenu(rig->motion->bones) + rig->morph_target_count + CLIP_WORK))
            return false;
    }
    if (moved)
        rig_bound_clips(rig, mesh->vertex_count);
    for (const Clip *clip = rig->clips; moved && clip < rig->clips + rig->clip_count; clip++)
        if (!within_coordinate_limit(clip->bounds.min) || !within_coordinate_limit(clip->bounds.max))
            return model_fail(model, "animation \"%.80s\" takes vertices past the limit of %g", clip->name,
                              MAX_COORDINATE);
    return moved;
}

void rigging_finish(Rigging *rigging, Mesh *mesh, bool keep) {
    Model *model = rigging->model;
    if (!model->failed)
        pose_at_rest(model, rigging->rig, mesh);
    if (keep && !model->failed && add_clips(model, rigging->rig, mesh))
        mesh->rig = rigging->rig;
    else
        rig_free(rigging->rig);
    hmfree(rigging->node_bones);
    hmfree(rigging->skin_joints);
}
