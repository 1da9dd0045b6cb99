// The glTF files that `scene` events place. Each is read once, and all of its placements share its meshes.
#pragma once

#include "assets/gltf.h"
#include "scene/scene.h"

// Both arrays are stb_ds's, by the glTF's mesh.
typedef struct {
    char *path;
    Gltf *gltf;
    uint32_t users;
    uint32_t *handles; // in Scene.meshes, while it has users
    SceneMesh *meshes; // while it has none
} SceneFile;

typedef struct {
    char *key;
    SceneFile *value;
} SceneFileEntry;

typedef struct {
    SceneFileEntry *by_path; // stb_ds map
    SceneFile **unused;      // those that have lost their last user, oldest first
} SceneFiles;

// If `is_new`, the caller must open the file and pass it to scene_file_read(), which any thread may do.
SceneFile *scene_files_find(SceneFiles *files, const char *path, bool *is_new);
// Takes over `gltf`.
bool scene_file_read(SceneFile *file, Gltf *gltf, Error *error);
// Frees unused files but for a few small ones, which a trace that spawns a prop again and again will want back.
void scene_files_trim(SceneFiles *files);
void scene_files_free(SceneFiles *files);
