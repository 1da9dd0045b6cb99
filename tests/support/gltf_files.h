// Small glTF files, written by tests.
#pragma once

#include "support/testing.h"

// Start with {0}. Accessor i reads buffer view i, in the order of adding.
typedef struct {
    uint8_t *bytes; // stb_ds array
    const char *views, *accessors;
    int count;
} GltfFile;

// `fields` are the accessor's, apart from its view. As everywhere here, the JSON has ' for ".
void gltf_add(GltfFile *file, const char *fields, const void *data, size_t size);
void gltf_add_floats(GltfFile *file, const char *type, size_t width, const float *numbers, size_t size);
void gltf_add_indices(GltfFile *file, const uint16_t *indices, size_t size);

#define ADD_FLOATS(file, type, width, ...) \
    gltf_add_floats(file, type, width, (const float[]){__VA_ARGS__}, sizeof((const float[]){__VA_ARGS__}))
#define ADD_SCALARS(file, ...) ADD_FLOATS(file, "SCALAR", 1, __VA_ARGS__)
#define ADD_VEC3S(file, ...) ADD_FLOATS(file, "VEC3", 3, __VA_ARGS__)
#define ADD_VEC4S(file, ...) ADD_FLOATS(file, "VEC4", 4, __VA_ARGS__)
#define ADD_INDICES(file, ...) \
    gltf_add_indices(file, (const uint16_t[]){__VA_ARGS__}, sizeof((const uint16_t[]){__VA_ARGS__}))

// Writes model.gltf and model.bin to the scratch folder, and returns the first's path. `members` are the document's
// other members. The file is empty again afterwards.
const char *gltf_write(GltfFile *file, const char *members);
// The same, as STEM.gltf and STEM.bin.
const char *gltf_write_as(GltfFile *file, const char *stem, const char *members);
// A whole document, as given.
const char *gltf_write_text(const char *name, const char *json);
