// What the parts of the glTF reader share. The first fault sticks in the model: after it, readers of JSON give their
// fallbacks, so a function reads several fields and then looks at `failed` once, before it relies on them.
#pragma once

#include "assets/gltf.h"
#include "assets/motion.h"
#include "base/file.h"

#define MAX_GLTF_BYTES ((size_t)4 << 30) // of one file, and of all that is read or decoded for it
#define MAX_GLTF_JSON_BYTES ((size_t)256 << 20)
#define MAX_GLTF_TRIANGLES 134217728u // over its meshes, each counted once
#define MAX_GLTF_WORK 2e9             // morph deltas to read, and steps to bound clips
#define MAX_JSON_MEMBERS 1024
#define MAX_GLTF_INSTANCES 4194304u
#define MAX_GLTF_ANIMATIONS 4096u
#define MAX_NODE_DEPTH 1024u
#define MAX_MORPH_TARGETS 256u
#define MAX_JOINT_SETS 4u

// The arrays that indices point into.
typedef enum {
    ACCESSORS,
    ANIMATIONS,
    BUFFERS,
    BUFFER_VIEWS,
    CAMERAS,
    IMAGES,
    LIGHTS,
    MATERIALS,
    MESHES,
    NODES,
    SAMPLERS,
    SCENES,
    SKINS,
    TEXTURES,
    TABLE_COUNT,
} Table;

typedef enum {
    COMPONENT_INT8 = 5120,
    COMPONENT_UINT8 = 5121,
    COMPONENT_INT16 = 5122,
    COMPONENT_UINT16 = 5123,
    COMPONENT_UINT32 = 5125,
    COMPONENT_FLOAT = 5126,
} ComponentType;

typedef struct {
    const uint8_t *data; // NULL until loaded
    size_t size;
} Span;

// Its elements are known to lie within `data`.
typedef struct {
    const uint8_t *data; // NULL when absent
    size_t stride;
    uint32_t count, width;
    ComponentType type;
    bool normalized;
} Accessor;

// A list of triangles, whatever the file's mode was.
typedef struct {
    Accessor positions, uvs, colours; // the last two only where a mask needs them
    Accessor joints[MAX_JOINT_SETS], weights[MAX_JOINT_SETS];
    Accessor *targets;  // of positions; some may be absent
    uint32_t *vertices; // the accessors' elements that triangles use
    uint32_t *indices;  // into `vertices`
    uint32_t vertex_count, triangle_count, joint_set_count, target_count;
    uint32_t material; // or NONE
} Primitive;

typedef struct {
    uint64_t triangle_count; // as the accessors declare it
    uint32_t target_count;
    bool loaded;
    const char *name;      // NULL until asked for
    Primitive *primitives; // stb_ds array
} FileMesh;

// Which texture coordinates a mask reads: uv = offset + u * u_axis + v * v_axis.
typedef struct {
    uint32_t set; // NONE without a texture
    double offset[2], u_axis[2], v_axis[2];
} UvSource;

// One channel of a texture, a byte for each texel.
typedef struct {
    uint8_t *texels; // release with free()
    uint32_t width, height;
    WrapMode wrap_u, wrap_v;
} Channel;

typedef enum { CHANNEL_RED = 0, CHANNEL_ALPHA = 3 } ChannelName;

typedef struct {
    bool surveyed, loaded;
    MaterialReading reading;
    bool needs_image;
    bool tests_alpha;       // by MASK or BLEND mode, with an outcome that a texture or a vertex can change
    double factor, cutoff;  // 1 and 0.5 for an opaque material
    const cJSON *texture;   // the textureInfo that cuts holes, or NULL
    double transmission;    // the factor, if that texture is the transmission's; otherwise 0
    double least_passing;   // the lowest texel alpha that passes, from 0 to 255; INFINITY if none does
    Material plain, graded; // the second is made for the first primitive whose vertex alpha cuts holes
} FileMaterial;

// What stands in for a node's mesh at one LOD.
typedef struct {
    uint32_t node;    // of the file, or NONE for nothing
    Affine placement; // from its space to that of the node that it stands in for
    double screen_size;
} FileLod;

// What one of the Gltf's meshes is made from.
typedef struct {
    uint32_t node; // one of Model.nodes that shows it
    uint32_t lod;  // of that node, from 1; or 0 for its own mesh
    GltfLod *lods; // stb_ds array
} MeshSource;

typedef struct {
    uint32_t mesh, skin; // or NONE
    FileLod *lods;       // stb_ds array
    uint32_t light; // or NONE; set only for a node of the scene that can be shown. One made from `extras` has none.
    uint32_t depth;
    Affine world;
} FileNode;

typedef struct {
    char *key;
} NameSet;

typedef struct GltfModel {
    char *path;
    bool failed;
    Error error;
    cJSON *json;
    Span glb_binary_chunk;
    const cJSON **tables[TABLE_COUNT]; // stb_ds arrays
    void **blocks;                     // stb_ds array of all that lives as long as the model
    size_t file_bytes, block_bytes;
    double work;
    // These follow their tables, and are filled on first use.
    Span *buffers, *views;
    Accessor *accessors;
    FileMaterial *materials; // and then the default one
    FileMesh *meshes;
    FileNode *file_nodes;
    Motion *motion; // its nodes are the file's, and then one for each light
    bool has_switches;
    unsigned warnings;
    // These are stb_ds arrays.
    GltfNode *nodes;
    uint32_t *node_sources; // for each of `nodes`, its index in the file
    MeshSource *mesh_sources;
    GltfAnimation *animations;
    const char **files;
} Model;

// model.c
// Always false.
bool model_fail(Model *model, const char *format, ...) PRINTF_LIKE(2);
// Only a file's first few are shown.
void model_warn(Model *model, const char *format, ...) PRINTF_LIKE(2);
// False if the model has failed, and then it names the object at fault in the message.
bool model_check(Model *model, Table table, uint32_t index);
void model_index_tables(Model *model);
uint32_t model_count(const Model *model, Table table);
// Takes over a block from the heap.
void *model_keep(Model *model, void *block);
// Counts bytes against MAX_GLTF_BYTES, since a small file can ask for any amount.
bool model_reserve(Model *model, size_t bytes);
// Likewise against MAX_GLTF_WORK.
bool model_spend(Model *model, double work);
// Zeroed and kept; NULL past the limit.
void *model_allocate(Model *model, size_t count, size_t size);
// `wanted`, or failing that `kind` and the index; with a suffix if it is in `taken`, an stb_ds map that this adds to.
const char *model_unique_name(Model *model, NameSet **taken, const char *wanted, const char *kind, uint32_t index);

// model.c: fields of JSON objects. `object` may be NULL. A missing field gives the fallback, NULL or NONE.
const cJSON *field(const cJSON *object, const char *name);
const cJSON *extension(const cJSON *object, const char *name);
// The first item, from which `next` leads to the others.
const cJSON *field_array(Model *model, const cJSON *object, const char *name);
const char *field_text(Model *model, const cJSON *object, const char *name, const char *fallback);
double field_number(Model *model, const cJSON *object, const char *name, double fallback);
// Whether it is there; if not, `numbers` keep their values.
bool field_numbers(Model *model, const cJSON *object, const char *name, double *numbers, uint32_t count);
uint32_t field_integer(Model *model, const cJSON *object, const char *name, uint32_t fallback);
uint32_t field_index(Model *model, const cJSON *object, const char *name, Table table);
uint32_t required_index(Model *model, const cJSON *object, const char *name, Table table);
uint32_t item_index(Model *model, const cJSON *item, Table table);
// The position of the text among `choices`, which end with NULL. A missing field is the first.
uint32_t field_choice(Model *model, const cJSON *object, const char *name, const char *const *choices);
// The object that the field points to, or NULL.
const cJSON *field_target(Model *model, const cJSON *object, const char *name, Table table);

// container.c: takes over the bytes.
bool load_container(Model *model, Bytes bytes);
bool has_magic(Span file, const char *magic);

// buffer.c
bool uri_is_absent(Model *model, const char *uri);
bool load_uri(Model *model, const char *uri, Span *span);
bool load_view(Model *model, uint32_t index, Span *span);
void list_files(Model *model);

// accessor.c. Loading checks that elements have `width` numbers.
bool load_accessor(Model *model, uint32_t index, uint32_t width, Accessor *accessor);
size_t component_size(ComponentType type);
bool accessor_holds_indices(const Accessor *accessor);
double accessor_number(const Accessor *accessor, uint32_t element, uint32_t component);
Vec3 accessor_vec3(const Accessor *accessor, uint32_t element);

// primitive.c
bool survey_meshes(Model *model);
bool load_primitives(Model *model, uint32_t mesh);

// texture.c. A texture without an image, and the alpha of a JPEG, are one texel of 255; so is the result of a fault.
Channel load_channel(Model *model, const cJSON *texture_info, ChannelName name);

// material.c. `index` may be NONE. The model owns the results.
// All but the masks, and so without the base colour's image.
const FileMaterial *survey_material(Model *model, uint32_t index);
// For a primitive whose vertices have at least this alpha.
const Material *load_material(Model *model, uint32_t index, double least_vertex_alpha);
UvSource material_uv_source(Model *model, uint32_t index);

// nodes.c
bool load_nodes(Model *model);
bool load_scene(Model *model);
Affine affine_from_columns(const double matrix[16]);
void check_transform(Model *model, const Affine *m);

// lights.c. `index` is the file's, here and in lods.c.
void attach_light(Model *model, uint32_t index, GltfNode *node);

// lods.c
// Gives FileNode.lods to the meshes in the node's subtree, if it has MSFT_lod.
void read_lods(Model *model, uint32_t index);
// Sets the entries of the nodes that are another's LOD.
void mark_lod_nodes(Model *model, bool *marks);
// The same for nodes whose meshes and LODs look alike.
uint64_t lod_chain_key(const Model *model, uint32_t index);
// The file's node whose mesh it shows at that LOD, or NONE. Past its last LOD it shows that one.
FileLod node_at_lod(const Model *model, uint32_t index, uint32_t lod);

// names.c
void name_nodes(Model *model);

// switches.c. `node` is the file's.
bool visibility_is_animated(const Model *model, uint32_t node);

// animation.c
bool load_animations(Model *model);

// assemble.c: one of `nodes` in its own space, or with NONE the whole scene. Without `detailed`, positions alone.
// `lod` is as in MeshSource.
Mesh *assemble_mesh(Model *model, uint32_t node, uint32_t lod, bool detailed);
vec3 checked_position(Model *model, Vec3 position);
