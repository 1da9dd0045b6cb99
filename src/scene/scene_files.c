#include "base/memory.h"
#include "scene/state.h"

enum {
    MAX_UNUSED_FILES = 32,
    MAX_UNUSED_BYTES = 64 << 20,
    BYTES_PER_TRIANGLE = 100, // roughly, for a mesh with its clusters
};

SceneFile *scene_files_find(SceneFiles *files, const char *path, bool *is_new) {
    SceneFile *file = shget(files->by_path, path);
    *is_new = !file;
    if (*is_new) {
        file = NEW(SceneFile);
        file->path = copy_text(path);
        shput(files->by_path, file->path, file);
    }
    return file;
}

bool scene_file_read(SceneFile *file, Gltf *gltf, Error *error) {
    file->gltf = gltf;
    for (uint32_t i = 0; i < file->gltf->mesh_count; i++) {
        Mesh *mesh = gltf_mesh(file->gltf, i, error);
        if (!mesh)
            return false;
        arrput(file->meshes, ((SceneMesh){.mesh = mesh}));
    }
    return true;
}

bool state_file_use(SceneState *state, SceneFile *file, Error *error) {
    if (file->users++ > 0)
        return true;
    for (size_t i = 0; i < arrlenu(state->files.unused); i++)
        if (state->files.unused[i] == file)
            arrdel(state->files.unused, i);
    arrsetlen(file->handles, arrlenu(file->meshes));
    for (size_t i = 0; i < arrlenu(file->meshes); i++)
        if (!state_mesh_adopt(state, &file->meshes[i], &file->handles[i], error))
            return false;
    for (uint32_t i = 0; i < arrlenu(file->meshes); i++) {
        const GltfLod *lods = gltf_mesh_lods(file->gltf, i);
        for (size_t n = 0; n < arrlenu(lods); n++)
            state_mesh_add_lod(
                state, file->handles[i],
                (MeshLod){lods[n].mesh == NONE ? NONE : file->handles[lods[n].mesh], lods[n].screen_size});
    }
    return true;
}

void state_file_leave(SceneState *state, SceneFile *file) {
    if (--file->users > 0)
        return;
    for (size_t i = 0; i < arrlenu(file->meshes); i++)
        file->meshes[i] = state_mesh_withdraw(state, file->handles[i]);
    arrput(state->files.unused, file);
}

static void free_file(SceneFile *file) {
    for (size_t i = 0; i < arrlenu(file->meshes); i++)
        scene_mesh_free(file->meshes[i]);
    arrfree(file->meshes);
    arrfree(file->handles);
    gltf_close(file->gltf);
    free(file->path);
    free(file);
}

static size_t bytes_held(const SceneFile *file) {
    size_t bytes = gltf_bytes(file->gltf);
    for (size_t i = 0; i < arrlenu(file->meshes); i++)
        bytes += (size_t)file->meshes[i].mesh->triangle_count * BYTES_PER_TRIANGLE;
    return bytes;
}

void scene_files_trim(SceneFiles *files) {
    size_t kept = 0, bytes = 0;
    for (size_t i = arrlenu(files->unused); i-- > 0;) {
        SceneFile *file = files->unused[i];
        size_t own = bytes_held(file);
        if (kept < MAX_UNUSED_FILES && bytes + own <= MAX_UNUSED_BYTES) {
            kept++;
            bytes += own;
            continue;
        }
        (void)shdel(files->by_path, file->path);
        arrdel(files->unused, i);
        free_file(file);
    }
}

void scene_files_free(SceneFiles *files) {
    for (size_t i = 0; i < shlenu(files->by_path); i++)
        free_file(files->by_path[i].value);
    shfree(files->by_path);
    arrfree(files->unused);
}
