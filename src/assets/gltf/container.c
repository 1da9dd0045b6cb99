// From a path to the JSON and the binary chunk, or to the name of whatever the file is instead.
#include "assets/gltf/model.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { GLB_HEADER = 12, GLB_CHUNK_HEADER = 8, GLB_CHUNK_JSON = 0x4e4f534a, GLB_CHUNK_BINARY = 0x004e4942 };

#define VIA_BLENDER "import it into Blender and choose File > Export > glTF 2.0"

typedef struct {
    const char *suffix, *magic; // either may be NULL
    const char *name, *advice;
} Foreign;

static const Foreign FOREIGN[] = {
    {NULL, GIT_LFS_MAGIC, "a Git LFS pointer, not the model", "fetch that with `git lfs pull`"},
    {".fbx", "Kaydara FBX", "an FBX file", "run `FBX2glTF -b FILE`, or " VIA_BLENDER},
    {NULL, "; FBX", "an FBX file", "run `FBX2glTF -b FILE`, or " VIA_BLENDER},
    {".obj", NULL, "a Wavefront OBJ file", "run `gltfpack -i FILE -o NAME.glb`, or " VIA_BLENDER},
    {".blend", "BLENDER", "a Blender file", "open it and choose File > Export > glTF 2.0"},
    {".uasset", NULL, "an Unreal asset", "export it with Unreal's glTF Exporter"},
    {".umap", NULL, "an Unreal level", "export it with Unreal's glTF Exporter"},
    {".usd", NULL, "a USD file", VIA_BLENDER},
    {".usda", "#usda", "a USD file", VIA_BLENDER},
    {".usdc", "PXR-USDC", "a USD file", VIA_BLENDER},
    {".usdz", NULL, "a USD file", VIA_BLENDER},
    {".dae", NULL, "a COLLADA file", VIA_BLENDER},
    {".stl", NULL, "an STL file", VIA_BLENDER},
    {".ply", NULL, "a PLY file", VIA_BLENDER},
    {".abc", NULL, "an Alembic file", VIA_BLENDER},
    {NULL, "PK\3\4", "a ZIP archive", "unpack it first"},
    {NULL, "\xff\xfe", "UTF-16 text", "save it as UTF-8"},
    {NULL, "\xfe\xff", "UTF-16 text", "save it as UTF-8"},
};

// Extensions that change nothing a shadow depends on, or that are read. A name that ends in '_' is a prefix.
static const char *const HARMLESS_EXTENSIONS[] = {
    "KHR_draco_mesh_compression",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "KHR_mesh_quantization",
    "EXT_mesh_gpu_instancing",
    "KHR_node_visibility",
    "KHR_node_hoverability",
    "KHR_node_selectability",
    "KHR_animation_pointer",
    "KHR_interactivity",
    "KHR_materials_",
    "KHR_texture_",
    "KHR_lights_",
    "KHR_techniques_",
    "KHR_xmp",
    "KHR_xmp_",
    "KHR_audio",
    "KHR_audio_",
    "KHR_physics_",
    "KHR_implicit_shapes",
    "EXT_texture_",
    "EXT_lights_",
    "EXT_materials_",
    "EXT_mesh_features",
    "EXT_instance_features",
    "EXT_structural_metadata",
    "MSFT_",
    "EPIC_",
    "OMI_",
    "ADOBE_",
    "GODOT_",
    "MOZ_",
    "VRM",
    "VRMC_",
};

static bool has_suffix(const char *path, const char *suffix) {
    return suffix && text_ends_with(path, suffix);
}

bool has_magic(Span file, const char *magic) {
    return magic && file.size >= strlen(magic) && memcmp(file.data, magic, strlen(magic)) == 0;
}

bool gltf_is_model_path(const char *path) {
    for (size_t i = 0; i < COUNT_OF(FOREIGN); i++)
        if (has_suffix(path, FOREIGN[i].suffix))
            return true;
    return has_suffix(path, ".gltf") || has_suffix(path, ".glb");
}

static bool refuse_foreign(Model *model, Span file) {
    for (size_t i = 0; i < COUNT_OF(FOREIGN); i++)
        if (has_magic(file, FOREIGN[i].magic) || has_suffix(model->path, FOREIGN[i].suffix))
            return model_fail(model, "this is %s. Only glTF 2.0 is read: %s", FOREIGN[i].name, FOREIGN[i].advice);
    return true;
}

static uint32_t word_at(Span span, size_t offset) {
    uint32_t word;
    memcpy(&word, span.data + offset, sizeof word);
    return word;
}

static bool split_glb(Model *model, Span file, Span *text) {
    if (file.size < GLB_HEADER)
        return model_fail(model, "the GLB is cut off in its header");
    if (word_at(file, 4) != 2)
        return model_fail(model, "this is GLB version %u, and only 2 is read: convert it with `gltf-pipeline`",
                          word_at(file, 4));
    size_t end = word_at(file, 8);
    if (end > file.size)
        return model_fail(model, "the GLB is cut off: it has %zu of %zu bytes", file.size, end);
    *text = (Span){0};
    for (size_t offset = GLB_HEADER; offset + GLB_CHUNK_HEADER <= end;) {
        Span glb_chunk = {file.data + offset + GLB_CHUNK_HEADER, word_at(file, offset)};
        uint32_t type = word_at(file, offset + 4);
        offset += GLB_CHUNK_HEADER + glb_chunk.size;
        if (offset > end)
            return model_fail(model, "a chunk runs past the end of the GLB");
        if (type == GLB_CHUNK_JSON && !text->data)
            *text = glb_chunk;
        if (type == GLB_CHUNK_BINARY && !model->glb_binary_chunk.data)
            model->glb_binary_chunk = glb_chunk;
    }
    return text->data || model_fail(model, "the GLB has no JSON chunk");
}

static bool parse_json(Model *model, Span text) {
    if (!text.data || text.size == 0)
        return model_fail(model, "it is empty");
    if (text.size > MAX_GLTF_JSON_BYTES)
        return model_fail(model, "%zu bytes of JSON, and the limit is %zu: export it as .glb", text.size,
                          MAX_GLTF_JSON_BYTES);
    const char *start = (const char *)text.data;
    const char *end = start;
    model->json = cJSON_ParseWithLengthOpts(start, text.size, &end, false);
    while (model->json && end < start + text.size && (unsigned char)*end <= ' ')
        end++;
    if (model->json && end == start + text.size)
        return true;
    return model_fail(model, "not a glTF file: the JSON is broken or cut off in line %zu", text_line_at(start, end));
}

// Finding a field takes time in proportion to the object's size. What users keep in "extras" is not searched here.
// NOLINTNEXTLINE(misc-no-recursion): cJSON has bounded the depth.
static bool check_object_sizes(Model *model, const cJSON *json) {
    if (cJSON_IsObject(json) && cJSON_GetArraySize(json) > MAX_JSON_MEMBERS)
        return model_fail(model, "an object has more than the limit of %d members", MAX_JSON_MEMBERS);
    for (const cJSON *child = json->child; child; child = child->next)
        if (!(child->string && strcmp(child->string, "extras") == 0) && !check_object_sizes(model, child))
            return false;
    return true;
}

static bool is_harmless(const char *name) {
    for (size_t i = 0; i < COUNT_OF(HARMLESS_EXTENSIONS); i++) {
        const char *known = HARMLESS_EXTENSIONS[i];
        size_t length = strlen(known);
        if (strncmp(name, known, length) == 0 && (known[length - 1] == '_' || !name[length]))
            return true;
    }
    return false;
}

static bool check_requirements(Model *model) {
    const char *version = field_text(model, field(model->json, "asset"), "version", NULL);
    if (!version)
        return model_fail(model, "not a glTF file: \"asset.version\" is missing");
    if (strncmp(version, "2.", 2) != 0)
        return model_fail(model, "this is glTF %.20s, and only 2.0 is read: convert it with `gltf-pipeline`", version);
    for (const cJSON *name = field_array(model, model->json, "extensionsRequired"); name; name = name->next)
        if (cJSON_IsString(name) && !is_harmless(name->valuestring))
            return model_fail(model, "it requires the unknown extension %.80s: export it without", name->valuestring);
    return !model->failed;
}

bool load_container(Model *model, Bytes bytes) {
    Span file = {model_keep(model, bytes.data), bytes.size};
    Span text = file;
    return (has_magic(file, "glTF") ? split_glb(model, file, &text) : refuse_foreign(model, file)) &&
           parse_json(model, text) && check_object_sizes(model, model->json) && check_requirements(model);
}
