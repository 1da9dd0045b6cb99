// The Scene together with what only its events need, and the functions that apply them. Private to src/scene.
// Each `records` array runs parallel to the Scene's own.
#pragma once

#include "scene/id_table.h"
#include "scene/loader.h"
#include "scene/pose.h"
#include "scene/scene.h"

// For a suggestion, so that a refusal stays quick.
#define MAX_NAMES_COMPARED 20000

typedef struct {
    char *id;               // NULL for one of a scene's file, and for a LOD from a mesh's own
    uint32_t users;         // instances
    uint32_t lod_users;     // meshes that have it among their LODs
    double units_per_metre; // a shape is one unit of the trace's space wide
    Vec3 span;              // the size of a box around every pose and the mesh's origin
} MeshRecord;

typedef struct {
    IdTable ids;
    MeshRecord *records;
    uint32_t *free_handles;
    uint32_t *unbuilt; // handles filled in this frame
    uint64_t living_triangles, geometry_hash;
} MeshState;

typedef struct {
    uint32_t drawn; // with CHANGE_TRANSFORM: an index in InstanceState.drawn
    Pose pose;
    uint64_t serial;
    char *id, *group;
    const char *mesh_name; // stands in for no group; a shared mesh has another in each scene
    bool hidden_by_trace, hidden_by_file;
} InstanceRecord;

typedef struct {
    InstanceRecord *records;
    uint32_t *free_handles;
    uint32_t *started_clips; // handles whose clip starts in this frame
    Affine *drawn;           // what the last frame drew, for the instances that this one has sent a transform
    bool some_came_and_went;
} InstanceState;

typedef struct {
    uint64_t serial; // in Scene.lights, which it gets anew each time it is switched on
    uint64_t birth;  // tells it from other lights that have had the handle; 0 in a free one
    Light *off;      // the light, while its file has it switched off; otherwise NULL
} LightRecord;

typedef struct {
    LightRecord *records; // by the handle in the id table, since a light's place in Scene.lights shifts
    uint32_t *free_handles;
    uint64_t births;
    Light *drawn; // Scene.lights before this frame's first change
} LightState;

// What a view must show at the least: half sizes in metres, or with perspective as slopes. Zeroed for no such rule.
typedef struct {
    double half_width, half_height;
    bool orthographic;
} Framing;

typedef struct {
    Framing framing;
    bool has_target;
    Vec3 target;
    IdEntry follows; // a scene's camera node, or KIND_NONE
} ViewState;

typedef struct {
    Scene scene;
    const TraceHeader *header;
    IdTable ids; // of instances, lights, scenes and scenes' cameras
    uint64_t last_serial;
    MeshState meshes;
    InstanceState instances;
    LightState lights;
    ViewState views[MAX_VIEWS];
    SceneFiles files;
    struct PlacedScene **placed; // by handle; NULL in a free one
    uint32_t *free_placed_handles;
    uint32_t *playing;   // handles of the scenes that have something to animate
    struct Edits *edits; // scene/edits.h; NULL without what-ifs
} SceneState;

// In a trace, a distance of 0 or null means none.
static inline double distance_or_none(double distance) {
    return distance > 0 ? distance : INFINITY;
}

// state.c

void state_begin_frame(SceneState *state);
// Any event but `set` and `mark`. `load` is for `mesh` and `scene`.
bool state_apply(SceneState *state, const Event *event, Load *load, Error *error);
// Needs Scene.time.
bool state_end_frame(SceneState *state, bool build_clusters, Error *error);
void state_free(SceneState *state);
bool check_id_is_free(const SceneState *state, Id id, Error *error);
// Says that the id is unknown, or what it names instead of `wanted`.
void complain_of_id(const SceneState *state, Id id, const char *wanted, Error *error);
IdKey key_of(const char *id);
uint64_t hash_chain(uint64_t so_far, uint64_t next);

// meshes.c

// On success, moves the mesh and any clusters into a handle that has no id.
bool state_mesh_adopt(SceneState *state, SceneMesh *source, uint32_t *handle, Error *error);
// Adds a LOD to the end of the chain. `lod.mesh` must outlive the mesh.
void state_mesh_add_lod(SceneState *state, uint32_t handle, MeshLod lod);
// Empties the handle, and hands over what it held.
SceneMesh state_mesh_withdraw(SceneState *state, uint32_t handle);
void scene_mesh_free(SceneMesh mesh);
bool state_mesh_define(SceneState *state, const Event *event, Load *load, Error *error);
bool state_mesh_find(const SceneState *state, Id id, uint32_t *handle, Error *error);
bool state_mesh_remove(SceneState *state, Id id, Error *error);
void state_meshes_end_frame(SceneState *state, bool build_clusters);
void state_meshes_free(SceneState *state);

// scene_files.c

// The first user puts the file's meshes into the scene, and the last to leave takes them out.
bool state_file_use(SceneState *state, SceneFile *file, Error *error);
void state_file_leave(SceneState *state, SceneFile *file);

// instances.c

// `mesh_name` is borrowed.
bool state_instance_add(SceneState *state, const Event *event, uint32_t mesh, const char *mesh_name, uint32_t *handle,
                        Error *error);
// An instance is visible when both its file and the trace say so.
void state_instance_show(SceneState *state, uint32_t handle, bool shown);
bool state_instance_update(SceneState *state, uint32_t handle, const Event *event, Error *error);
bool state_instances_move(SceneState *state, const ArrayFields *move, Error *error);
void state_instance_remove(SceneState *state, uint32_t handle);
void state_instances_begin_frame(SceneState *state);
void state_instances_end_frame(SceneState *state);
void state_instances_free(SceneState *state);

// lights.c

// A light that is off keeps its id and its fields, but is not in the Scene.
bool state_light_add(SceneState *state, const Event *event, bool on, uint32_t *handle, Error *error);
bool state_light_switch(SceneState *state, uint32_t handle, bool on, Error *error);
bool state_light_update(SceneState *state, uint32_t handle, const Event *event, Error *error);
void state_light_remove(SceneState *state, uint32_t handle);
void state_lights_begin_frame(SceneState *state);
void state_lights_end_frame(SceneState *state);
void state_lights_free(SceneState *state);

// cameras.c

bool state_camera_update(SceneState *state, const Event *event, Error *error);
// `forward` has unit length. Where `up` is parallel to it, the picture's right is +X.
void orient_camera(Camera *camera, Vec3 forward, Vec3 up);
// Widens the lens until the viewport holds all of the framing.
void fit_lens(Camera *camera, Framing framing);
void state_cameras_reset(SceneState *state);

// placed_scenes.c

bool placed_scene_add(SceneState *state, const Event *event, Load *load, Error *error);
bool placed_scene_update(SceneState *state, uint32_t handle, const Event *event, Error *error);
void placed_scene_remove(SceneState *state, uint32_t handle);
// Gives the view the lens and place of a scene's camera node, and keeps it on the node.
bool placed_camera_attach(SceneState *state, uint32_t view, IdEntry node, Error *error);
bool placed_scenes_animate(SceneState *state, Error *error);
void placed_scenes_free(SceneState *state);
