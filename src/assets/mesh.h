// A mesh as it is loaded: triangles, the materials that bear on shadows, and what animates it.
#pragma once

#include "base/error.h"
#include "base/maths.h"
#include "common/geometry.h"

#include <stddef.h>

#define MAX_MESH_TRIANGLES 16777216u
#define MAX_COORDINATE 1e7
#define MAX_MASK_SIZE 16384

// The values are shared with shaders.
typedef enum { WRAP_REPEAT = 0, WRAP_CLAMP = 1, WRAP_MIRROR = 2 } WrapMode;

typedef struct {
    bool two_sided;
    bool glass;  // casts nothing, and is a translucent surface
    bool graded; // the mask holds each texel's alpha as a byte, which passes where it times Mesh.alphas reaches 255
    // NULL for a solid material. Otherwise bit (y * mask_width + x) is set where the texel passes the alpha cutoff.
    uint32_t *mask_bits;
    uint32_t mask_width, mask_height; // at most 16384
    WrapMode wrap_u, wrap_v;
} Material;

typedef struct {
    char *name;
    double duration; // seconds
    Box bounds;      // covers every pose of the clip, and the rest pose
} Clip;

typedef struct RigMotion RigMotion;

typedef struct {
    RigVertex *vertices; // one for each of the mesh's vertices
    JointWeight *joint_weights;
    MorphDelta *morph_deltas;
    Clip *clips;
    uint32_t joint_weight_count, morph_delta_count, clip_count, joint_count, morph_target_count;
    RigMotion *motion; // nodes and keyframes
} Rig;

typedef struct {
    vec3 *positions; // finite, in the rest pose; counter-clockwise triangles face front
    vec2 *uvs;       // texture transforms applied; NULL unless a material is masked
    float *alphas;   // vertex alpha times the material's, over its cutoff; NULL unless a mask is graded
    uint32_t *indices;
    uint32_t *triangle_materials;
    Material *materials;
    uint32_t vertex_count, triangle_count, material_count;
    uint32_t glass_triangle_count;
    Box bounds; // of the rest pose; empty without triangles
    Rig *rig;   // NULL without clips
} Mesh;

typedef enum { SHAPE_BOX, SHAPE_PLANE, SHAPE_SPHERE } Shape;

// The caller owns what these return, and releases it with mesh_free().
Mesh *mesh_from_shape(Shape shape);
// Copies the arrays, after checking them.
Mesh *mesh_from_arrays(const float *positions, size_t vertex_count, const uint32_t *indices, size_t triangle_count,
                       bool two_sided, Error *error);
// A glTF's default scene as one mesh.
Mesh *mesh_from_gltf(const char *path, Error *error);
void mesh_free(Mesh *mesh);

// The mesh's clip that has the name of `other`'s clip. NONE stands for no clip, in both.
uint32_t mesh_matching_clip(const Mesh *mesh, const Mesh *other, uint32_t clip);

// The clip `seconds` after its start, looped. Fills joint_count matrices and morph_target_count weights.
// NONE as the clip gives the rest pose.
void rig_pose(const Rig *rig, uint32_t clip, double seconds, Affine *joints, float *morph_weights);
// Where a vertex is in the pose that rig_pose() gave.
Vec3 rig_position(const Rig *rig, uint32_t vertex, const Affine *joints, const float *morph_weights);

static inline size_t material_mask_words(const Material *material) {
    size_t bits = (size_t)material->mask_width * material->mask_height * (material->graded ? 8 : 1);
    return material->mask_bits ? (bits + 31) / 32 : 0;
}
