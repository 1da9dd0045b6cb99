#include "scene/state.h"

#include "base/memory.h"
#include "base/text.h"
#include "scene/edits.h"

#include <string.h>
#include <xxhash.h>

static const char *const KIND_NAMES[] = {[KIND_INSTANCE] = "an instance",
                                         [KIND_LIGHT] = "a light",
                                         [KIND_SCENE] = "a scene",
                                         [KIND_CAMERA] = "a scene's camera"};

IdKey key_of(const char *id) {
    return id_from_text(id, strlen(id)).key;
}

uint64_t hash_chain(uint64_t so_far, uint64_t next) {
    return XXH3_64bits_withSeed(&next, sizeof next, so_far);
}

static const char *nearest_id(const Scene *scene, const char *id) {
    Nearest nearest = {.wanted = id};
    for (size_t i = 0; i < MIN(arrlenu(scene->instances), MAX_NAMES_COMPARED); i++)
        if (scene->instances[i].alive)
            nearest_offer(&nearest, scene->instances[i].id);
    for (size_t i = 0; i < arrlenu(scene->lights); i++)
        nearest_offer(&nearest, scene->lights[i].id);
    return nearest.best;
}

void complain_of_id(const SceneState *state, Id id, const char *wanted, Error *error) {
    Kind kind = id_table_find(&state->ids, id.key).kind;
    if (kind != KIND_NONE)
        error_set(error, STATUS_BAD_INPUT, "\"%.200s\" is %s, not %s", id.text, KIND_NAMES[kind], wanted);
    else if (id_table_find(&state->meshes.ids, id.key).kind != KIND_NONE)
        error_set(error, STATUS_BAD_INPUT, "unknown id \"%.200s\"; only a mesh has that name", id.text);
    else
        error_set(error, STATUS_BAD_INPUT, "unknown id \"%.200s\": it was never added, or was removed%s", id.text,
                  suggestion(nearest_id(&state->scene, id.text)).text);
}

static bool wrong_id(const SceneState *state, Id id, const char *wanted, Error *error) {
    complain_of_id(state, id, wanted, error);
    return false;
}

bool check_id_is_free(const SceneState *state, Id id, Error *error) {
    Kind kind = id_table_find(&state->ids, id.key).kind;
    return kind == KIND_NONE ||
           fail_input(error, "the id \"%.200s\" is already in use by %s", id.text, KIND_NAMES[kind]);
}

static bool apply_add(SceneState *state, const Event *event, Error *error) {
    uint32_t mesh, handle;
    return state_mesh_find(state, event->instance.mesh, &mesh, error) &&
           state_instance_add(state, event, mesh, state->meshes.records[mesh].id, &handle, error);
}

static bool apply_update(SceneState *state, const Event *event, Error *error) {
    IdEntry entry = id_table_find(&state->ids, event->id.key);
    if (entry.kind == KIND_INSTANCE)
        return state_instance_update(state, entry.handle, event, error);
    if (entry.kind == KIND_SCENE)
        return placed_scene_update(state, entry.handle, event, error);
    return wrong_id(state, event->id, "an instance or a scene", error);
}

static bool apply_remove(SceneState *state, const Event *event, Error *error) {
    if (event->given & BIT(MESH))
        return state_mesh_remove(state, event->instance.mesh, error);
    IdEntry entry = id_table_find(&state->ids, event->id.key);
    if (entry.kind == KIND_INSTANCE)
        state_instance_remove(state, entry.handle);
    else if (entry.kind == KIND_LIGHT)
        state_light_remove(state, entry.handle);
    else if (entry.kind == KIND_SCENE)
        placed_scene_remove(state, entry.handle);
    else
        return wrong_id(state, event->id, "an instance, a light or a scene", error);
    return true;
}

static bool apply_light(SceneState *state, const Event *event, Error *error) {
    IdEntry entry = id_table_find(&state->ids, event->id.key);
    return entry.kind == KIND_LIGHT ? state_light_update(state, entry.handle, event, error)
                                    : state_light_add(state, event, true, &entry.handle, error);
}

static bool apply_camera(SceneState *state, const Event *event, Error *error) {
    if (event->given & BIT(ID)) {
        IdEntry entry = id_table_find(&state->ids, event->id.key);
        if (entry.kind != KIND_CAMERA)
            return wrong_id(state, event->id, "a scene's camera", error);
        if (!placed_camera_attach(state, event->camera.view, entry, error))
            return false;
    }
    return state_camera_update(state, event, error);
}

bool state_apply(SceneState *state, const Event *event, Load *load, Error *error) {
    switch (event->op) {
    case OP_MESH:
        return state_mesh_define(state, event, load, error);
    case OP_SCENE:
        return placed_scene_add(state, event, load, error);
    case OP_ADD:
        return apply_add(state, event, error);
    case OP_UPDATE:
        return apply_update(state, event, error);
    case OP_MOVE:
        return state_instances_move(state, &event->arrays, error);
    case OP_REMOVE:
        return apply_remove(state, event, error);
    case OP_LIGHT:
        return apply_light(state, event, error);
    default:
        return apply_camera(state, event, error);
    }
}

void state_begin_frame(SceneState *state) {
    state->scene.meshes_changed = false;
    state_instances_begin_frame(state);
    state_lights_begin_frame(state);
    for (int view = 0; view < MAX_VIEWS; view++)
        state->scene.cameras[view].cut = false;
}

bool state_end_frame(SceneState *state, bool build_clusters, Error *error) {
    if ((state->edits && !edit_frame(state, error)) || !placed_scenes_animate(state, error))
        return false;
    scene_files_trim(&state->files);
    state_meshes_end_frame(state, build_clusters);
    state_instances_end_frame(state);
    state_lights_end_frame(state);
    return true;
}

void state_free(SceneState *state) {
    edits_free(state->edits);
    placed_scenes_free(state);
    state_instances_free(state);
    state_lights_free(state);
    state_meshes_free(state);
    scene_files_free(&state->files);
    id_table_free(&state->ids);
}
