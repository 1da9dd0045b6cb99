// A glTF 2.0 file (.gltf or .glb), opened once: its default scene's nodes, meshes, cameras, lights and animations.
// Everything is in the file's own units and axes. One thread at a time may use a Gltf.
#pragma once

#include "assets/material_counts.h"
#include "assets/mesh.h"
#include "trace/event.h"

#include <cjson/cJSON.h>

// Like a light, it looks along its node's -Z, with +Y up.
typedef struct {
    bool orthographic;
    double yfov;         // vertical, radians, above 0 and below pi; 0 when orthographic
    double aspect_ratio; // width / height; 0 when the file leaves it to the viewport
    double xmag, ymag;   // half sizes, above 0 when orthographic; one stands in for the other if that is missing
    double znear;        // not negative
} GltfCamera;

typedef enum {
    GLTF_LIGHT_DIRECTIONAL,
    GLTF_LIGHT_POINT,
    GLTF_LIGHT_SPOT,
    GLTF_LIGHT_RECT,
    GLTF_LIGHT_TYPES
} GltfLightType;

typedef struct {
    GltfLightType type;
    double range;      // 0 when the file gives none
    double outer_cone; // half angle in radians, above 0 and at most pi / 2
    // What `extras` say. The three above already follow them.
    FieldSet given;
    LightFields fields;
} GltfLight;

// From MSFT_lod: what takes over once the mesh is under `screen_size` of the screen.
typedef struct {
    uint32_t mesh; // below Gltf.mesh_count, or NONE to draw nothing
    double screen_size;
} GltfLod;

// What a file, and then its animations, turn on and off.
typedef struct {
    bool visible;           // by the node's own KHR_node_visibility
    bool intense, coloured; // its light's intensity is above 0, and its colour is not black
    bool shown;             // it and all above it are visible; this bears on a mesh and a light, never on a camera
} GltfSwitches;

static inline bool gltf_shines(GltfSwitches switches) {
    return switches.shown && switches.intense && switches.coloured;
}

// A node that no animation can show has no mesh and no light.
typedef struct {
    // Never empty: the node's own, or "node7" if node 7 has none. One that another node or member has gets "#7".
    const char *name;
    uint32_t parent; // index in Gltf.nodes, below the node's own; or NONE
    Affine world;    // with no animation applied
    // Below Gltf.mesh_count, or NONE without triangles. Nodes with the same value can share one Mesh.
    uint32_t mesh;
    uint32_t instance_count; // 0 without a mesh; above 1 only with EXT_mesh_gpu_instancing
    bool skinned;
    GltfSwitches switches;    // with no animation applied
    const Affine *copies;     // from EXT_mesh_gpu_instancing, or NULL: use gltf_instance_transform()
    const GltfCamera *camera; // or NULL
    const GltfLight *light;   // or NULL
    const cJSON *extras;      // or NULL
} GltfNode;

typedef struct {
    const char *name; // unique, never empty: the file's own, or "animation0" and so on
    double duration;  // seconds from time 0 to the last keyframe; may be 0
} GltfAnimation;

// Animations that play at once. Of those that set a property, the first counts.
typedef struct {
    uint32_t first, end;
} GltfPlaying;

typedef enum { MEMBER_INSTANCE, MEMBER_LIGHT, MEMBER_CAMERA } GltfMemberKind;

typedef struct {
    const GltfNode *nodes; // stb_ds; of the default scene, parents first
    const GltfAnimation *animations;
    // The other files that it names (buffers and images), decoded, relative to the glTF. Images may be missing.
    const char *const *files;
    uint32_t node_count, animation_count, file_count, mesh_count;
    bool has_switches; // some animation turns a node or a light on or off
    struct GltfModel *model;
} Gltf;

typedef struct {
    uint64_t triangles; // summed over instances
    uint64_t instances;
    Box bounds; // of the vertices in world space, with no animation applied; empty without triangles
} GltfSummary;

// Checks the file's structure; a mesh's data is checked when it is asked for. Errors start with the path, and name
// other formats (FBX, OBJ, a Git LFS pointer) with the way to convert them. Release it with gltf_close().
Gltf *gltf_open(const char *path, Error *error);
void gltf_close(Gltf *gltf);
// About how much memory it holds.
size_t gltf_bytes(const Gltf *gltf);
// Whether the name ends like a 3D model's, of any format: if so gltf_open() reads it or says how to convert it.
bool gltf_is_model_path(const char *path);

// A mesh in its own space, to be placed by gltf_instance_transform(). It has a rig when an animation skins or morphs
// it, and then clip i is animation i. The caller owns it, and it outlives the Gltf.
Mesh *gltf_mesh(Gltf *gltf, uint32_t mesh, Error *error);
// Likewise the whole scene, as far as it is shown with no animation applied, as one mesh.
Mesh *gltf_merged_mesh(Gltf *gltf, Error *error);
// An stb_ds array, by falling screen size, that lives as long as the Gltf.
const GltfLod *gltf_mesh_lods(const Gltf *gltf, uint32_t mesh);
// The merged mesh has the screen sizes of the longest of those. Their `mesh` means nothing for it.
const GltfLod *gltf_merged_lods(const Gltf *gltf);
// The merged mesh with each node at its LOD number `lod`, counted from 1, or else at its last.
Mesh *gltf_merged_lod(Gltf *gltf, uint32_t lod, Error *error);
// At most what gltf_merged_mesh() would have, or else all of gltf_mesh() together. No mesh is read for this.
uint64_t gltf_declared_triangles(const Gltf *gltf, bool merged);
// The glTF mesh's own name, or "mesh7". Not unique.
const char *gltf_mesh_name(const Gltf *gltf, uint32_t mesh);
bool gltf_summarize(Gltf *gltf, GltfSummary *summary, Error *error);
// Of the materials on the meshes that have been asked for or summarized. Primitives without one share a solid one.
MaterialCounts gltf_material_counts(const Gltf *gltf);

// A node's first member is "scene/node". Its others are "scene/node/light", "scene/node/camera" and, by `copy`,
// "scene/node/7". No two in a file are the same. The caller frees it.
char *gltf_member_id(const char *scene, const GltfNode *node, GltfMemberKind kind, uint32_t copy);

// Where a node's mesh goes, given the node's world transform. A skinned mesh is already in the scene's space.
Affine gltf_instance_transform(const GltfNode *node, const Affine *world, uint32_t instance);
// Fills node_count world transforms, `seconds` after the animation's start, looped.
void gltf_pose(const Gltf *gltf, uint32_t animation, double seconds, Affine *worlds);
// Whether the animation changes the node's world transform, itself or through a parent.
bool gltf_node_moves(const Gltf *gltf, uint32_t node, uint32_t animation);
// Whether the animation changes the vertices of the node's mesh, through its skin or morph weights.
bool gltf_node_deforms(const Gltf *gltf, uint32_t node, uint32_t animation);
// Brings node_count switches to `seconds` after the start, looped. One that no playing animation sets keeps its value.
void gltf_switch(const Gltf *gltf, GltfPlaying playing, double seconds, GltfSwitches *switches);
// Whether the node has a light, and nothing keeps it off throughout.
bool gltf_light_may_shine(const Gltf *gltf, uint32_t node, GltfPlaying playing);
