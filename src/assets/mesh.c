#include "assets/mesh.h"

#include "assets/floats.h"
#include "assets/rig.h"
#include "base/memory.h"

#include <string.h>

static bool check_arrays(const float *positions, size_t vertex_count, const uint32_t *indices, size_t triangle_count,
                         Error *error) {
    if (triangle_count > MAX_MESH_TRIANGLES)
        return fail_input(error, "%zu triangles, and the limit for a mesh is %u", triangle_count, MAX_MESH_TRIANGLES);
    if (vertex_count > (size_t)3 * MAX_MESH_TRIANGLES)
        return fail_input(error, "%zu vertices, and the limit for a mesh is %u", vertex_count, 3 * MAX_MESH_TRIANGLES);
    for (size_t i = 0; i < 3 * vertex_count; i++)
        if (!(fabsf(positions[i]) <= MAX_COORDINATE))
            return fail_input(error, "vertex %zu has the coordinate %g, and the limit is %g", i / 3, positions[i],
                              MAX_COORDINATE);
    for (size_t i = 0; i < 3 * triangle_count; i++)
        if (indices[i] >= vertex_count)
            return fail_input(error, "triangle %zu has the index %u, but there are %zu vertices", i / 3, indices[i],
                              vertex_count);
    return true;
}

Mesh *mesh_from_arrays(const float *positions, size_t vertex_count, const uint32_t *indices, size_t triangle_count,
                       bool two_sided, Error *error) {
    if (!check_arrays(positions, vertex_count, indices, triangle_count, error))
        return NULL;
    Mesh *mesh = NEW(Mesh);
    *mesh = (Mesh){
        .positions = NEW_ARRAY(vec3, vertex_count),
        .indices = NEW_ARRAY(uint32_t, 3 * triangle_count),
        .triangle_materials = NEW_ARRAY(uint32_t, triangle_count),
        .materials = NEW(Material),
        .vertex_count = (uint32_t)vertex_count,
        .triangle_count = (uint32_t)triangle_count,
        .material_count = 1,
        .bounds = BOX_EMPTY,
    };
    mesh->materials[0].two_sided = two_sided;
    for (size_t i = 0; i < vertex_count; i++)
        mesh->positions[i] = narrow3((Vec3){positions[3 * i], positions[3 * i + 1], positions[3 * i + 2]});
    for (size_t i = 0; i < 3 * triangle_count; i++) {
        mesh->indices[i] = indices[i];
        mesh->bounds = box_with_point(mesh->bounds, widen3(mesh->positions[indices[i]]));
    }
    return mesh;
}

uint32_t mesh_matching_clip(const Mesh *mesh, const Mesh *other, uint32_t clip) {
    if (mesh == other)
        return clip;
    for (uint32_t i = 0; clip != NONE && mesh->rig && i < mesh->rig->clip_count; i++)
        if (strcmp(mesh->rig->clips[i].name, other->rig->clips[clip].name) == 0)
            return i;
    return NONE;
}

void mesh_free(Mesh *mesh) {
    if (!mesh)
        return;
    for (uint32_t i = 0; i < mesh->material_count; i++)
        free(mesh->materials[i].mask_bits);
    free(mesh->positions);
    free(mesh->uvs);
    free(mesh->alphas);
    free(mesh->indices);
    free(mesh->triangle_materials);
    free(mesh->materials);
    rig_free(mesh->rig);
    free(mesh);
}
