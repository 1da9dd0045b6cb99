// The part of libdraco that KHR_draco_mesh_compression needs, for C.
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct DracoMesh DracoMesh;

typedef struct {
    uint32_t component_type; // glTF's number for it
    uint32_t width;
} DracoLayout;

// NULL if the data is damaged. Release it with draco_free().
DracoMesh *draco_decode(const uint8_t *data, size_t size);
void draco_free(DracoMesh *mesh);
uint32_t draco_vertex_count(const DracoMesh *mesh);
uint32_t draco_triangle_count(const DracoMesh *mesh);
void draco_copy_indices(const DracoMesh *mesh, uint32_t *indices);
// False if there is no such attribute, or glTF has no type for it.
bool draco_attribute_layout(const DracoMesh *mesh, uint32_t id, DracoLayout *layout);
// Fills in one tightly packed element for each vertex. False if the data is damaged.
bool draco_copy_attribute(const DracoMesh *mesh, uint32_t id, uint8_t *elements);

#ifdef __cplusplus
}
#endif
