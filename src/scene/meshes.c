#include "base/memory.h"
#include "base/parallel.h"
#include "base/text.h"
#include "scene/state.h"

static Vec3 span_of(const Mesh *mesh) {
    Box reach = box_with_point(mesh->bounds, (Vec3){0});
    for (uint32_t i = 0; mesh->rig && i < mesh->rig->clip_count; i++)
        reach = box_union(reach, mesh->rig->clips[i].bounds);
    return vec3_sub(reach.max, reach.min);
}

static bool check_room(const MeshState *meshes, const Mesh *mesh, Error *error) {
    if (arrlenu(meshes->records) - arrlenu(meshes->free_handles) == MAX_MESHES)
        return fail_input(error, "more meshes are in use than the limit of %d", MAX_MESHES);
    if (meshes->living_triangles + mesh->triangle_count > MAX_LIVING_TRIANGLES)
        return fail_input(error, "the meshes in use have more triangles than the limit of %d", MAX_LIVING_TRIANGLES);
    return true;
}

bool state_mesh_adopt(SceneState *state, SceneMesh *source, uint32_t *handle, Error *error) {
    MeshState *meshes = &state->meshes;
    if (!check_room(meshes, source->mesh, error))
        return false;
    if (arrlenu(meshes->free_handles) == 0) {
        arrput(meshes->free_handles, (uint32_t)arrlenu(meshes->records));
        arraddnptr(meshes->records, 1);
        arraddnptr(state->scene.meshes, 1);
    }
    *handle = arrpop(meshes->free_handles);
    meshes->records[*handle] = (MeshRecord){.units_per_metre = 1, .span = span_of(source->mesh)};
    meshes->living_triangles += source->mesh->triangle_count;
    arrput(meshes->unbuilt, *handle);
    state->scene.meshes[*handle] = (SceneMesh){++state->last_serial, source->mesh, source->clusters, NULL};
    state->scene.meshes_changed = true;
    *source = (SceneMesh){0};
    return true;
}

void state_mesh_add_lod(SceneState *state, uint32_t handle, MeshLod lod) {
    arrput(state->scene.meshes[handle].lods, lod);
    // A file's sizes are not in the trace's hash.
    state->meshes.geometry_hash = hash_chain(state->meshes.geometry_hash, (uint64_t)(lod.screen_size * 0x1p32));
    if (lod.mesh == NONE)
        return;
    Vec3 *span = &state->meshes.records[handle].span;
    *span = box_with_point((Box){*span, *span}, state->meshes.records[lod.mesh].span).max;
    state->meshes.records[lod.mesh].lod_users++;
}

SceneMesh state_mesh_withdraw(SceneState *state, uint32_t handle) {
    SceneMesh entry = state->scene.meshes[handle];
    arrfree(entry.lods);
    state->meshes.living_triangles -= entry.mesh->triangle_count;
    free(state->meshes.records[handle].id);
    state->scene.meshes[handle] = (SceneMesh){0};
    state->meshes.records[handle] = (MeshRecord){0};
    arrput(state->meshes.free_handles, handle);
    state->scene.meshes_changed = true;
    return entry;
}

void scene_mesh_free(SceneMesh mesh) {
    clusters_free(mesh.clusters);
    mesh_free(mesh.mesh);
}

static bool add_named_lods(SceneState *state, uint32_t handle, const Event *event, Error *error) {
    const LodFields *lods = event->arrays.lods.items;
    for (size_t i = 0; i < event->arrays.lods.count; i++) {
        MeshLod lod = {.screen_size = lods[i].screen_size};
        if (text_equal(lods[i].mesh.text, event->id.text))
            return fail_input(error, "\"lods\" names the mesh \"%.200s\" itself; list only its coarser LODs",
                              event->id.text);
        if (!state_mesh_find(state, lods[i].mesh, &lod.mesh, error))
            return fail_within(error, "\"lods\"");
        if (state->meshes.records[lod.mesh].units_per_metre != state->meshes.records[handle].units_per_metre)
            return fail_input(
                error,
                "in this space a shape is 1 cm wide, so a mesh and its LOD \"%.200s\" must both be shapes, or neither",
                lods[i].mesh.text);
        state_mesh_add_lod(state, handle, lod);
    }
    return true;
}

static bool add_loaded_lods(SceneState *state, uint32_t handle, LoadedLod *lods, Error *error) {
    for (size_t i = 0; i < arrlenu(lods); i++) {
        MeshLod lod = {.screen_size = lods[i].screen_size};
        if (!state_mesh_adopt(state, &(SceneMesh){.mesh = lods[i].mesh}, &lod.mesh, error))
            return false;
        lods[i].mesh = NULL;
        state_mesh_add_lod(state, handle, lod);
    }
    return true;
}

bool state_mesh_define(SceneState *state, const Event *event, Load *load, Error *error) {
    if (id_table_find(&state->meshes.ids, event->id.key).kind != KIND_NONE)
        return fail_input(error, "the mesh \"%.200s\" is already defined", event->id.text);
    uint32_t handle;
    if (!state_mesh_adopt(state, &(SceneMesh){.mesh = load->mesh}, &handle, error))
        return false;
    load->mesh = NULL;
    if (event->given & BIT(SHAPE))
        state->meshes.records[handle].units_per_metre = space_units_per_metre((Space)state->header->space);
    if (!add_named_lods(state, handle, event, error) || !add_loaded_lods(state, handle, load->lods, error))
        return false;
    state->meshes.records[handle].id = copy_text(event->id.text);
    id_table_insert(&state->meshes.ids, event->id.key, KIND_MESH, handle);
    return true;
}

bool state_mesh_find(const SceneState *state, Id id, uint32_t *handle, Error *error) {
    IdEntry entry = id_table_find(&state->meshes.ids, id.key);
    *handle = entry.handle;
    if (entry.kind != KIND_NONE)
        return true;
    Nearest nearest = {.wanted = id.text};
    for (size_t i = 0; i < MIN(arrlenu(state->meshes.records), MAX_NAMES_COMPARED); i++)
        if (state->meshes.records[i].id)
            nearest_offer(&nearest, state->meshes.records[i].id);
    return fail_input(error, "unknown mesh \"%.200s\"%s", id.text,
                      nearest.best ? suggestion(nearest.best).text : "; a mesh event must define it first");
}

static bool check_not_a_lod(const SceneState *state, uint32_t handle, Error *error) {
    const MeshRecord *records = state->meshes.records;
    for (size_t i = 0; records[handle].lod_users > 0 && i < arrlenu(records); i++) {
        const MeshLod *lods = state->scene.meshes[i].lods;
        for (size_t n = 0; n < arrlenu(lods); n++)
            if (lods[n].mesh == handle)
                return fail_input(error, "the mesh \"%.200s\" is still a LOD of \"%.200s\"", records[handle].id,
                                  records[i].id);
    }
    return true;
}

static void release_lods(SceneState *state, uint32_t handle) {
    const MeshLod *lods = state->scene.meshes[handle].lods;
    for (size_t i = 0; i < arrlenu(lods); i++)
        if (lods[i].mesh != NONE && --state->meshes.records[lods[i].mesh].lod_users == 0 &&
            !state->meshes.records[lods[i].mesh].id)
            scene_mesh_free(state_mesh_withdraw(state, lods[i].mesh));
}

bool state_mesh_remove(SceneState *state, Id id, Error *error) {
    uint32_t handle;
    if (!state_mesh_find(state, id, &handle, error) || !check_not_a_lod(state, handle, error))
        return false;
    const Instance *instances = state->scene.instances;
    for (size_t i = 0; state->meshes.records[handle].users > 0 && i < arrlenu(instances); i++)
        if (instances[i].alive && instances[i].mesh == handle)
            return fail_input(error, "the mesh \"%.200s\" is still in use by \"%.200s\"", id.text, instances[i].id);
    id_table_remove(&state->meshes.ids, id.key);
    release_lods(state, handle);
    scene_mesh_free(state_mesh_withdraw(state, handle));
    return true;
}

static void build_clusters_of(void *context, size_t index) {
    SceneState *state = context;
    SceneMesh *entry = &state->scene.meshes[state->meshes.unbuilt[index]];
    if (!entry->clusters)
        entry->clusters = clusters_build(entry->mesh);
}

static int compare_handles(const void *a, const void *b) {
    uint32_t left = *(const uint32_t *)a, right = *(const uint32_t *)b;
    return (left > right) - (left < right);
}

// A handle may have been emptied, or filled again, since it was listed.
static void keep_each_living_handle_once(SceneState *state) {
    uint32_t *handles = state->meshes.unbuilt;
    qsort(handles, arrlenu(handles), sizeof *handles, compare_handles);
    size_t kept = 0;
    for (size_t i = 0; i < arrlenu(handles); i++)
        if (state->scene.meshes[handles[i]].mesh && (kept == 0 || handles[kept - 1] != handles[i]))
            handles[kept++] = handles[i];
    arrsetlen(state->meshes.unbuilt, kept);
}

void state_meshes_end_frame(SceneState *state, bool build_clusters) {
    MeshState *meshes = &state->meshes;
    if (build_clusters && arrlenu(meshes->unbuilt) > 0) {
        keep_each_living_handle_once(state);
        parallel_for(arrlenu(meshes->unbuilt), build_clusters_of, state);
        for (size_t i = 0; i < arrlenu(meshes->unbuilt); i++)
            meshes->geometry_hash =
                hash_chain(meshes->geometry_hash, state->scene.meshes[meshes->unbuilt[i]].clusters->hash);
    }
    arrclear(meshes->unbuilt);
}

void state_meshes_free(SceneState *state) {
    for (uint32_t handle = 0; handle < arrlenu(state->scene.meshes); handle++)
        if (state->scene.meshes[handle].mesh)
            scene_mesh_free(state_mesh_withdraw(state, handle));
    id_table_free(&state->meshes.ids);
    arrfree(state->meshes.records);
    arrfree(state->meshes.free_handles);
    arrfree(state->meshes.unbuilt);
    arrfree(state->scene.meshes);
}
