// A glTF 2.0 file (.gltf or .glb), opened once: its default scene's nodes, meshes, cameras, lights and animations.
// Everything is in the file's own units and axes. One thread at a time may use a Gltf.
#pragma once

#include "assets/mesh.h"

#include <cjson/cJSON.h>

// Like a light, it looks along its node's -Z, with +Y up.
typedef struct {
    bool orthographic;
    double yfov;         // vertical, radians, above 0 and below pi; 0 when orthographic
    double aspect_ratio; // width / height; 0 when the file leaves it to the viewport
    double xmag, ymag;   // half sizes, above 0 when orthographic; one stands in for the other if that is missing
    double znear;        // not negative
} GltfCamera;

typedef enum { GLTF_LIGHT_DIRECTIONAL, GLTF_LIGHT_POINT, GLTF_LIGHT_SPOT } GltfLightType;

typedef struct {
    GltfLightType type;
    double range;      // 0 when the file gives none
    double intensity;  // candela, or lux for a directional light
    double outer_cone; // half angle in radians, above 0 and at most pi / 2
} GltfLight;

typedef struct {
    // Unique in the file, never empty: the node's own, or "node7" if node 7 has none. Repeats get "#" and the index.
    const char *name;
    uint32_t parent; // index in Gltf.nodes, below the node's own; or NONE
    Affine world;    // with no animation applied
    // Below Gltf.mesh_count, or NONE without triangles. Nodes with the same value can share one Mesh.
    uint32_t mesh;
    uint32_t instance_count; // 0 without a mesh; above 1 only with EXT_mesh_gpu_instancing
    bool skinned;
    const Affine *copies;     // from EXT_mesh_gpu_instancing, or NULL: use gltf_instance_transform()
    const GltfCamera *camera; // or NULL
    const GltfLight *light;   // or NULL
    const cJSON *extras;      // or NULL
} GltfNode;

typedef struct {
    const char *name; // unique, never empty: the file's own, or "animation0" and so on
    double duration;  // seconds from time 0 to the last keyframe; may be 0
} GltfAnimation;

typedef struct {
    const GltfNode *nodes; // of the default scene, parents first
    const GltfAnimation *animations;
    // The other files that it names (buffers and images), decoded, relative to the glTF. Images may be missing.
    const char *const *files;
    uint32_t node_count, animation_count, file_count, mesh_count;
    struct GltfModel *model;
} Gltf;

// How a material is read. The first that applies counts, from the last up.
typedef enum { READ_SOLID, READ_MASKED, READ_BLENDED, READ_TRANSLUCENT, READING_COUNT } MaterialReading;

typedef struct {
    uint64_t of[READING_COUNT];
} MaterialCounts;

typedef struct {
    uint64_t triangles; // summed over instances
    uint64_t instances;
    Box bounds; // of the vertices in world space, with no animation applied; empty without triangles
} GltfSummary;

// Checks the file's structure; a mesh's data is checked when it is asked for. Errors start with the path, and name
// other formats (FBX, OBJ, a Git LFS pointer) with the way to convert them. Release it with gltf_close().
Gltf *gltf_open(const char *path, Error *error);
void gltf_close(Gltf *gltf);
// Whether the name ends like a 3D model's, of any format: if so gltf_open() reads it or says how to convert it.
bool gltf_is_model_path(const char *path);

// A mesh in its own space, to be placed by gltf_instance_transform(). It has a rig when an animation skins or morphs
// it, and then clip i is animation i. The caller owns it, and it outlives the Gltf.
Mesh *gltf_mesh(Gltf *gltf, uint32_t mesh, Error *error);
// Likewise the whole scene as one mesh.
Mesh *gltf_merged_mesh(Gltf *gltf, Error *error);
// The glTF mesh's own name, or "mesh7". Not unique.
const char *gltf_mesh_name(const Gltf *gltf, uint32_t mesh);
bool gltf_summarize(Gltf *gltf, GltfSummary *summary, Error *error);
// Of the materials on the meshes that have been asked for or summarized. Primitives without one share a solid one.
MaterialCounts gltf_material_counts(const Gltf *gltf);
// Such as "3 solid, 1 masked, 0 blended (as masks at 0.5), 2 translucent (no shadow)". The caller frees it.
char *material_counts_text(const MaterialCounts *counts);

// Where a node's mesh goes, given the node's world transform. A skinned mesh is already in the scene's space.
Affine gltf_instance_transform(const GltfNode *node, const Affine *world, uint32_t instance);
// Fills node_count world transforms, `seconds` after the animation's start, looped.
void gltf_pose(const Gltf *gltf, uint32_t animation, double seconds, Affine *worlds);
// Whether the animation changes the node's world transform, itself or through a parent.
bool gltf_node_moves(const Gltf *gltf, uint32_t node, uint32_t animation);
// Whether the animation changes the vertices of the node's mesh, through its skin or morph weights.
bool gltf_node_deforms(const Gltf *gltf, uint32_t node, uint32_t animation);
