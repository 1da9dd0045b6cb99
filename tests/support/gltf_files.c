#include "support/gltf_files.h"

#include "base/memory.h"

static const char *append(const char *list, const char *item) {
    return list ? textf("%s,%s", list, item) : item;
}

void gltf_add(GltfFile *file, const char *fields, const void *data, size_t size) {
    file->views =
        append(file->views, textf("{'buffer':0,'byteOffset':%zu,'byteLength':%zu}", arrlenu(file->bytes), size));
    file->accessors = append(file->accessors, textf("{'bufferView':%d,%s}", file->count++, fields));
    for (size_t i = 0; i < size || i % 4; i++)
        arrput(file->bytes, i < size ? ((const uint8_t *)data)[i] : 0);
}

void gltf_add_floats(GltfFile *file, const char *type, size_t width, const float *numbers, size_t size) {
    gltf_add(file, textf("'componentType':5126,'type':'%s','count':%zu", type, size / sizeof *numbers / width), numbers,
             size);
}

void gltf_add_indices(GltfFile *file, const uint16_t *indices, size_t size) {
    gltf_add(file, textf("'componentType':5123,'type':'SCALAR','count':%zu", size / sizeof *indices), indices, size);
}

const char *gltf_write_text(const char *name, const char *json) {
    char *text = copy_text(json);
    for (char *quote = strchr(text, '\''); quote; quote = strchr(quote, '\''))
        *quote = '"';
    const char *path = scratch_file(name, text);
    free(text);
    return path;
}

const char *gltf_write_as(GltfFile *file, const char *stem, const char *members) {
    const char *slash = strrchr(stem, '/');
    scratch_bytes(textf("%s.bin", stem), file->bytes, arrlenu(file->bytes));
    const char *json = textf("{'asset':{'version':'2.0'},'buffers':[{'uri':'%s.bin','byteLength':%zu}],\n"
                             "'bufferViews':[%s],\n'accessors':[%s],\n%s}\n",
                             slash ? slash + 1 : stem, arrlenu(file->bytes), file->views, file->accessors, members);
    arrfree(file->bytes);
    *file = (GltfFile){0};
    return gltf_write_text(textf("%s.gltf", stem), json);
}

const char *gltf_write(GltfFile *file, const char *members) {
    return gltf_write_as(file, "model", members);
}
