#include "base/memory.h"
#include "base/text.h"
#include "scene/edits.h"

#include <string.h>

// Marks a listed handle whose instance was added and removed in one frame, until the frame's end unlists it.
#define CAME_AND_WENT (1U << 31U)
#define NO_WIND ((Wind){.disable_distance = INFINITY})

static void set_changes(Scene *scene, uint32_t handle, uint32_t changes) {
    if (scene->instances[handle].changes == 0)
        arrput(scene->changed, handle);
    scene->instances[handle].changes = changes;
}

// Nothing has drawn an instance that is new in this frame, so what else happens to it is no change.
static void mark_changed(Scene *scene, uint32_t handle, uint32_t change) {
    uint32_t changes = scene->instances[handle].changes;
    if (change && !(changes & CHANGE_ADDED))
        set_changes(scene, handle, changes | change);
}

static inline void before_transform(SceneState *state, uint32_t handle) {
    const Instance *instance = &state->scene.instances[handle];
    if (instance->changes & (CHANGE_TRANSFORM | CHANGE_ADDED))
        return;
    state->instances.records[handle].drawn = (uint32_t)arrlenu(state->instances.drawn);
    arrput(state->instances.drawn, instance->transform);
}

static inline void after_transform(SceneState *state, uint32_t handle) {
    Instance *instance = &state->scene.instances[handle];
    if (instance->changes & CHANGE_ADDED)
        return;
    const Affine *drawn = &state->instances.drawn[state->instances.records[handle].drawn];
    instance->turned = !affine_axes_equal(&instance->transform, drawn);
    bool same = !instance->turned && vec3_equal(instance->transform.origin, drawn->origin);
    uint32_t others = instance->changes & ~(uint32_t)CHANGE_RESENT;
    set_changes(&state->scene, handle, others | CHANGE_TRANSFORM | (same ? CHANGE_RESENT : 0));
}

static bool all_within(Vec3 sizes, double limit) {
    return sizes.x <= limit && sizes.y <= limit && sizes.z <= limit;
}

// Makes the transform's axes from the pose.
static bool refresh_axes(SceneState *state, uint32_t handle, Error *error) {
    Instance *instance = &state->scene.instances[handle];
    const MeshRecord *mesh = &state->meshes.records[instance->mesh];
    Vec3 *axes = instance->transform.axis;
    pose_axes(&state->instances.records[handle].pose, mesh->units_per_metre, axes);
    Affine spread = {.axis = {vec3_abs(axes[0]), vec3_abs(axes[1]), vec3_abs(axes[2])}};
    for (int i = 0; i < 3; i++)
        if (!all_within(spread.axis[i], MAX_SCALE))
            return fail_input(error, "the scale of \"%.200s\" is past the limit of %.0f", instance->id,
                              MAX_SCALE * mesh->units_per_metre);
    return all_within(affine_vector(&spread, mesh->span), MAX_DISTANCE) ||
           fail_input(error, "the size of \"%.200s\" is past the limit of %g km", instance->id, MAX_DISTANCE / 1000);
}

static const char *name_of_mesh(const SceneState *state, uint32_t handle, uint32_t mesh) {
    return mesh == state->scene.instances[handle].mesh ? state->instances.records[handle].mesh_name
                                                       : state->meshes.records[mesh].id;
}

static bool find_clip(const SceneState *state, uint32_t handle, uint32_t mesh, ClipChoice choice, int32_t *clip,
                      Error *error) {
    const Rig *rig = state->scene.meshes[mesh].mesh->rig;
    const char *mesh_id = name_of_mesh(state, handle, mesh);
    int32_t count = rig ? (int32_t)rig->clip_count : 0;
    *clip = choice.index;
    if (!choice.name)
        return *clip < count || fail_input(error, "the mesh \"%.200s\" has no clip %d: it has %d, counted from 0",
                                           mesh_id, *clip, count);
    Nearest nearest = {.wanted = choice.name};
    for (*clip = 0; *clip < count; ++*clip) {
        if (strcmp(rig->clips[*clip].name, choice.name) == 0)
            return true;
        nearest_offer(&nearest, rig->clips[*clip].name);
    }
    return fail_input(error, "the mesh \"%.200s\" has no clip \"%.200s\"%s", mesh_id, choice.name,
                      count ? suggestion(nearest.best ? nearest.best : rig->clips[0].name).text : ", nor any other");
}

static bool update_clip(SceneState *state, uint32_t handle, uint32_t mesh, const Event *event, Error *error) {
    Instance *instance = &state->scene.instances[handle];
    bool given = event->given & BIT(ANIMATION);
    if (!given && (instance->clip == NO_CLIP || mesh == instance->mesh))
        return true;
    // On another mesh, the clip of the same name carries on.
    ClipChoice choice = event->instance.animation;
    if (!given)
        choice.name = state->scene.meshes[instance->mesh].mesh->rig->clips[instance->clip].name;
    int32_t clip;
    if (!find_clip(state, handle, mesh, choice, &clip, error))
        return false;
    if (clip != instance->clip) {
        mark_changed(&state->scene, handle, CHANGE_DEFORMATION);
        if (given)
            arrput(state->instances.started_clips, handle);
    }
    instance->clip = clip;
    return true;
}

static Wind wind_from_fields(const WindFields *fields) {
    if (fields->given == 0)
        return NO_WIND;
    return (Wind){
        .amplitude = fields->amplitude,
        .frequency = fields->given & BIT(FREQUENCY) ? fields->frequency : 1,
        .disable_distance = distance_or_none(fields->disable_distance),
        .bounds = fields->given & BIT(BOUNDS) ? fields->bounds : fields->amplitude,
        .always_evaluate = fields->always_evaluate,
    };
}

static bool wind_equal(const Wind *a, const Wind *b) {
    return a->amplitude == b->amplitude && a->frequency == b->frequency && a->disable_distance == b->disable_distance &&
           a->bounds == b->bounds && a->always_evaluate == b->always_evaluate;
}

static void assign_plain_fields(Instance *instance, const InstanceFields *fields, FieldSet given) {
    if (given & BIT(NANITE))
        instance->nanite = fields->nanite;
    if (given & BIT(CAST_SHADOW))
        instance->cast_shadow = fields->cast_shadow;
    if (given & BIT(CAST_HIDDEN_SHADOW))
        instance->cast_hidden_shadow = fields->cast_hidden_shadow;
    if (given & BIT(AUTO_LODS))
        instance->auto_lods = fields->auto_lods;
    if (given & BIT(DRAW_DISTANCE))
        instance->draw_distance = distance_or_none(fields->draw_distance);
    if (given & BIT(INVALIDATION))
        instance->invalidation = (InvalidationMode)fields->invalidation;
    if (given & BIT(WPO))
        instance->wind = wind_from_fields(fields->wind);
    if (given & BIT(DEFORMING))
        instance->deforming = fields->deforming;
    if (given & BIT(RESIDENT_LOD))
        instance->resident_lod = fields->resident_lod;
    if (given & BIT(SURFACE))
        instance->surface = (Surface)fields->surface;
}

static uint32_t changes_between(const Instance *a, const Instance *b) {
    bool shadow = a->mesh != b->mesh || a->nanite != b->nanite || a->cast_shadow != b->cast_shadow ||
                  instance_is_drawn(a) != instance_is_drawn(b) || a->auto_lods != b->auto_lods ||
                  a->draw_distance != b->draw_distance || a->invalidation != b->invalidation ||
                  !wind_equal(&a->wind, &b->wind);
    bool other = (!shadow && a->visible != b->visible) || a->cast_hidden_shadow != b->cast_hidden_shadow ||
                 a->resident_lod != b->resident_lod || a->surface != b->surface || strcmp(a->group, b->group) != 0;
    return (shadow ? CHANGE_SHADOW : 0) | (a->deforming != b->deforming ? CHANGE_DEFORMATION : 0) |
           (other ? CHANGE_OTHER : 0);
}

static void update_properties(SceneState *state, uint32_t handle, uint32_t mesh, const Event *event) {
    Instance *instance = &state->scene.instances[handle], before = *instance;
    InstanceRecord *record = &state->instances.records[handle];
    char *old_group = NULL;
    if (event->given & BIT(GROUP)) {
        old_group = record->group;
        record->group = event->instance.group ? copy_text(event->instance.group) : NULL;
    }
    state->meshes.records[instance->mesh].users--;
    state->meshes.records[mesh].users++;
    record->mesh_name = name_of_mesh(state, handle, mesh);
    instance->mesh = mesh;
    instance->group = record->group ? record->group : record->mesh_name;
    if (event->given & BIT(VISIBLE))
        record->hidden_by_trace = !event->instance.visible;
    instance->visible = !record->hidden_by_trace && !record->hidden_by_file;
    assign_plain_fields(instance, &event->instance, event->given);
    mark_changed(&state->scene, handle, changes_between(&before, instance));
    free(old_group);
}

static bool update_fields(SceneState *state, uint32_t handle, uint32_t mesh, const Event *event, Error *error) {
    if (state->edits)
        event = edit_instance_event(state, handle, mesh, event);
    if (!update_clip(state, handle, mesh, event, error))
        return false;
    update_properties(state, handle, mesh, event);
    if (event->given & TRANSFORM_FIELDS)
        before_transform(state, handle);
    pose_apply(&state->instances.records[handle].pose, &state->scene.instances[handle].transform.origin, event);
    if (!refresh_axes(state, handle, error))
        return false;
    if (event->given & TRANSFORM_FIELDS)
        after_transform(state, handle);
    return true;
}

bool state_instance_update(SceneState *state, uint32_t handle, const Event *event, Error *error) {
    uint32_t mesh = state->scene.instances[handle].mesh;
    if ((event->given & BIT(MESH)) && !state_mesh_find(state, event->instance.mesh, &mesh, error))
        return false;
    return update_fields(state, handle, mesh, event, error);
}

void state_instance_show(SceneState *state, uint32_t handle, bool shown) {
    if (state->instances.records[handle].hidden_by_file != shown)
        return;
    state->instances.records[handle].hidden_by_file = !shown;
    update_properties(state, handle, state->scene.instances[handle].mesh, &(Event){0});
}

static bool take_handle(SceneState *state, uint32_t *handle, Error *error) {
    if (arrlenu(state->instances.free_handles) > 0) {
        *handle = arrpop(state->instances.free_handles);
        return true;
    }
    *handle = (uint32_t)arrlenu(state->scene.instances);
    if (*handle == MAX_INSTANCES)
        return fail_input(error, "more instances are alive than the limit of %d", MAX_INSTANCES);
    arrput(state->scene.instances, (Instance){0});
    arrput(state->instances.records, (InstanceRecord){0});
    return true;
}

bool state_instance_add(SceneState *state, const Event *event, uint32_t mesh, const char *mesh_name, uint32_t *handle,
                        Error *error) {
    if (!check_id_is_free(state, event->id, error) || !take_handle(state, handle, error))
        return false;
    id_table_insert(&state->ids, event->id.key, KIND_INSTANCE, *handle);
    InstanceRecord *record = &state->instances.records[*handle];
    *record = (InstanceRecord){
        .pose = POSE_IDENTITY, .serial = ++state->last_serial, .id = copy_text(event->id.text), .mesh_name = mesh_name};
    Instance *instance = &state->scene.instances[*handle];
    *instance = (Instance){
        .mesh = mesh,
        .changes = instance->changes,
        .alive = true,
        .nanite = true,
        .cast_shadow = true,
        .visible = true,
        .clip = NO_CLIP,
        .draw_distance = INFINITY,
        .wind = NO_WIND,
        .id = record->id,
        .group = mesh_name,
    };
    state->meshes.records[mesh].users++;
    set_changes(&state->scene, *handle, (instance->changes & CHANGE_REMOVED) | CHANGE_ADDED);
    return update_fields(state, *handle, mesh, event, error);
}

static bool move_scene(SceneState *state, IdEntry entry, const ArrayFields *move, size_t index, Error *error) {
    if (entry.kind != KIND_SCENE) {
        complain_of_id(state, ((const Id *)move->ids.items)[index], "an instance or a scene", error);
        return false;
    }
    Event update = {.given = BIT(POSITION), .position = ((const Vec3 *)move->positions.items)[index]};
    if (move->rotations.count > 0) {
        update.given |= BIT(ROTATION);
        update.rotation = ((const Quat *)move->rotations.items)[index];
    }
    return placed_scene_update(state, entry.handle, &update, error);
}

static inline bool move_instance(SceneState *state, uint32_t handle, const ArrayFields *move, size_t index,
                                 Error *error) {
    before_transform(state, handle);
    state->scene.instances[handle].transform.origin = ((const Vec3 *)move->positions.items)[index];
    if (move->rotations.count > 0) {
        pose_rotate(&state->instances.records[handle].pose, ((const Quat *)move->rotations.items)[index]);
        if (!refresh_axes(state, handle, error))
            return false;
    }
    after_transform(state, handle);
    return true;
}

bool state_instances_move(SceneState *state, const ArrayFields *move, Error *error) {
    enum { PREFETCH_DISTANCE = 16 };
    const Id *ids = move->ids.items;
    for (size_t i = 0; i < move->ids.count; i++) {
        if (i + PREFETCH_DISTANCE < move->ids.count)
            id_table_prefetch(&state->ids, ids[i + PREFETCH_DISTANCE].key);
        IdEntry entry = id_table_find(&state->ids, ids[i].key);
        if (!(entry.kind == KIND_INSTANCE ? move_instance(state, entry.handle, move, i, error)
                                          : move_scene(state, entry, move, i, error)))
            return false;
    }
    return true;
}

void state_instance_remove(SceneState *state, uint32_t handle) {
    Instance *instance = &state->scene.instances[handle];
    InstanceRecord *record = &state->instances.records[handle];
    bool came_and_went = instance->changes == CHANGE_ADDED;
    set_changes(&state->scene, handle, came_and_went ? CAME_AND_WENT : CHANGE_REMOVED);
    state->instances.some_came_and_went |= came_and_went;
    state->meshes.records[instance->mesh].users--;
    id_table_remove(&state->ids, key_of(record->id));
    free(record->id);
    free(record->group);
    *record = (InstanceRecord){0};
    instance->alive = false;
    instance->id = instance->group = NULL;
    arrput(state->instances.free_handles, handle);
}

void state_instances_begin_frame(SceneState *state) {
    Scene *scene = &state->scene;
    for (size_t i = 0; i < arrlenu(scene->changed); i++)
        scene->instances[scene->changed[i]].changes = 0;
    arrclear(scene->changed);
    arrclear(state->instances.drawn);
}

static void unlist_those_that_came_and_went(Scene *scene) {
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        uint32_t handle = scene->changed[i];
        scene->instances[handle].changes &= ~CAME_AND_WENT;
        if (scene->instances[handle].changes)
            scene->changed[kept++] = handle;
    }
    arrsetlen(scene->changed, kept);
}

void state_instances_end_frame(SceneState *state) {
    InstanceState *instances = &state->instances;
    // Only now is the frame's time certain: any of its lines may give it.
    for (size_t i = 0; i < arrlenu(instances->started_clips); i++)
        state->scene.instances[instances->started_clips[i]].clip_start = state->scene.time;
    arrclear(instances->started_clips);
    if (instances->some_came_and_went)
        unlist_those_that_came_and_went(&state->scene);
    instances->some_came_and_went = false;
}

void state_instances_free(SceneState *state) {
    for (size_t i = 0; i < arrlenu(state->instances.records); i++) {
        free(state->instances.records[i].id);
        free(state->instances.records[i].group);
    }
    arrfree(state->instances.records);
    arrfree(state->instances.free_handles);
    arrfree(state->instances.drawn);
    arrfree(state->instances.started_clips);
    arrfree(state->scene.instances);
    arrfree(state->scene.changed);
}
