// URIs, buffers and buffer views, with EXT_meshopt_compression. Each is read on first use, so that one that holds
// nothing a shadow needs may be missing.
#include "assets/gltf/model.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"

#include <ctype.h>
#include <meshoptimizer.h>
#include <string.h>

#define LETTERS "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"

typedef enum { MESHOPT_ATTRIBUTES, MESHOPT_TRIANGLES, MESHOPT_INDICES } MeshoptMode;
typedef enum { FILTER_NONE, FILTER_OCTAHEDRAL, FILTER_QUATERNION, FILTER_EXPONENTIAL } MeshoptFilter;

static bool is_data_uri(const char *uri) {
    return text_starts_with(uri, "data:");
}

static bool has_scheme(const char *uri) {
    return uri[strspn(uri, LETTERS)] == ':' || strncmp(uri, "//", 2) == 0;
}

// The result is also a C string.
static Span percent_decode(Model *model, const char *text) {
    uint8_t *decoded = model_keep(model, copy_text(text));
    size_t size = 0;
    for (const char *c = text; *c; c++) {
        bool escaped = c[0] == '%' && isxdigit((unsigned char)c[1]) && isxdigit((unsigned char)c[2]);
        decoded[size++] = escaped ? (uint8_t)strtoul((char[]){c[1], c[2], 0}, NULL, 16) : (uint8_t)*c;
        c += escaped ? 2 : 0;
    }
    decoded[size] = 0;
    return (Span){decoded, size};
}

static bool base64_decode(Model *model, const char *text, Span *span) {
    static const char digits[] = LETTERS "0123456789+/";
    uint8_t values[256] = {0}; // one more than the digit's
    for (int i = 0; i < 64; i++)
        values[(uint8_t)digits[i]] = (uint8_t)(i + 1);
    uint8_t *decoded = model_keep(model, NEW_ARRAY(uint8_t, strlen(text)));
    size_t size = 0;
    uint32_t bits = 0;
    int bit_count = 0;
    for (const uint8_t *c = (const uint8_t *)text; *c && *c != '='; c++) {
        if (!values[*c])
            return model_fail(model, "the data URI is not valid base64");
        bits = bits << 6 | (values[*c] - 1U);
        bit_count += 6;
        if (bit_count >= 8) {
            bit_count -= 8;
            decoded[size++] = (uint8_t)(bits >> bit_count);
        }
    }
    *span = (Span){decoded, size};
    return true;
}

static bool load_data_uri(Model *model, const char *uri, Span *span) {
    const char *comma = strchr(uri, ',');
    if (!comma)
        return model_fail(model, "the data URI has no comma");
    if (comma - uri >= 7 && text_starts_with(comma - 7, ";base64"))
        return base64_decode(model, comma + 1, span);
    *span = percent_decode(model, comma + 1);
    return true;
}

static char *path_of_uri(Model *model, const char *uri) {
    return path_beside(model->path, (const char *)percent_decode(model, uri).data);
}

bool uri_is_absent(Model *model, const char *uri) {
    if (is_data_uri(uri))
        return false;
    char *path = path_of_uri(model, uri);
    bool absent = has_scheme(uri) || !path_exists(path);
    free(path);
    return absent;
}

bool load_uri(Model *model, const char *uri, Span *span) {
    if (model->failed)
        return false;
    if (is_data_uri(uri))
        return load_data_uri(model, uri, span);
    if (has_scheme(uri))
        return model_fail(
            model, "\"%.200s\" is not a relative path, and nothing is fetched: put the file beside the glTF", uri);
    char *path = path_of_uri(model, uri);
    Bytes bytes;
    model->failed = !file_read(path, MAX_GLTF_BYTES - model->block_bytes, &bytes, &model->error);
    output_protect(path);
    free(path);
    if (model->failed)
        return false;
    *span = (Span){model_keep(model, bytes.data), bytes.size};
    if (has_magic(*span, GIT_LFS_MAGIC))
        return model_fail(model, "%.200s is a Git LFS pointer: fetch the data with `git lfs pull`", uri);
    return model_reserve(model, bytes.size);
}

void list_files(Model *model) {
    static const Table tables[] = {BUFFERS, IMAGES};
    for (size_t t = 0; t < COUNT_OF(tables); t++) {
        for (uint32_t i = 0; i < model_count(model, tables[t]); i++) {
            const char *uri = cJSON_GetStringValue(field(model->tables[tables[t]][i], "uri"));
            if (uri && !is_data_uri(uri) && !has_scheme(uri))
                arrput(model->files, (const char *)percent_decode(model, uri).data);
        }
    }
}

static bool load_buffer(Model *model, uint32_t index) {
    if (model->buffers[index].data)
        return true;
    const cJSON *json = model->tables[BUFFERS][index];
    const char *uri = field_text(model, json, "uri", NULL);
    uint32_t length = field_integer(model, json, "byteLength", 0);
    Span span = index == 0 ? model->glb_binary_chunk : (Span){0};
    if (uri)
        load_uri(model, uri, &span);
    if (!span.data)
        model_fail(model, "it has no \"uri\", and is not the binary chunk of a GLB");
    if (span.size < length)
        model_fail(model, "it is cut off: it has %zu of %u bytes", span.size, length);
    if (!model->failed)
        model->buffers[index] = span;
    return model_check(model, BUFFERS, index);
}

static bool load_range(Model *model, const cJSON *json, Span *span) {
    uint32_t buffer = required_index(model, json, "buffer", BUFFERS);
    size_t offset = field_integer(model, json, "byteOffset", 0);
    size_t length = field_integer(model, json, "byteLength", 0);
    if (model->failed || !load_buffer(model, buffer))
        return false;
    if (offset + length > model->buffers[buffer].size)
        return model_fail(model, "it ends at byte %zu of a buffer of %zu", offset + length,
                          model->buffers[buffer].size);
    *span = (Span){model->buffers[buffer].data + offset, length};
    return true;
}

// The library aborts on anything else.
static bool meshopt_accepts(MeshoptMode mode, MeshoptFilter filter, size_t count, size_t stride) {
    if (mode != MESHOPT_ATTRIBUTES)
        return filter == FILTER_NONE && (stride == 2 || stride == 4) && (mode == MESHOPT_INDICES || count % 3 == 0);
    if (filter == FILTER_OCTAHEDRAL || filter == FILTER_QUATERNION)
        return stride == 8 || (stride == 4 && filter == FILTER_OCTAHEDRAL);
    return stride > 0 && stride <= 256 && stride % 4 == 0;
}

static bool load_meshopt(Model *model, const cJSON *json, Span *span) {
    static int (*const decoders[])(void *, size_t, size_t, const unsigned char *, size_t) = {
        meshopt_decodeVertexBuffer, meshopt_decodeIndexBuffer, meshopt_decodeIndexSequence};
    static void (*const filters[])(void *, size_t, size_t) = {NULL, meshopt_decodeFilterOct, meshopt_decodeFilterQuat,
                                                              meshopt_decodeFilterExp};
    static const char *const mode_names[] = {"ATTRIBUTES", "TRIANGLES", "INDICES", NULL};
    static const char *const filter_names[] = {"NONE", "OCTAHEDRAL", "QUATERNION", "EXPONENTIAL", NULL};
    MeshoptMode mode = field_choice(model, json, "mode", mode_names);
    MeshoptFilter filter = field_choice(model, json, "filter", filter_names);
    size_t count = field_integer(model, json, "count", 0);
    size_t stride = field_integer(model, json, "byteStride", 0);
    Span packed = {0};
    if (!load_range(model, json, &packed))
        return false;
    if (!meshopt_accepts(mode, filter, count, stride))
        return model_fail(model, "meshopt's mode, filter, count and stride do not fit together");
    if (mode == MESHOPT_ATTRIBUTES && packed.size > 0 && packed.data[0] == 0xa1)
        return model_fail(model, "version 1 of meshopt's vertex codec (KHR_meshopt_compression) is not read: convert "
                                 "the file with `gltfpack -ce ext`");
    // The codecs pack 64 to 1 at best.
    uint8_t *data = count * stride <= 128 * packed.size ? model_allocate(model, count, stride) : NULL;
    if (!data || decoders[mode](data, count, stride, packed.data, packed.size) != 0)
        return model_fail(model, "its meshopt data is damaged");
    if (filter != FILTER_NONE)
        filters[filter](data, count, stride);
    *span = (Span){data, count * stride};
    return true;
}

bool load_view(Model *model, uint32_t index, Span *span) {
    if (model->failed)
        return false;
    const cJSON *json = model->tables[BUFFER_VIEWS][index];
    const cJSON *meshopt = extension(json, "EXT_meshopt_compression");
    meshopt = meshopt ? meshopt : extension(json, "KHR_meshopt_compression");
    Span *view = &model->views[index];
    if (!view->data && meshopt)
        load_meshopt(model, meshopt, view);
    else if (!view->data)
        load_range(model, json, view);
    *span = *view;
    return model_check(model, BUFFER_VIEWS, index);
}
