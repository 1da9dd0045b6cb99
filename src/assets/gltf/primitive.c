// A glTF mesh's primitives as lists of triangles. Points and lines cast no shadow, and are left out.
#include "assets/gltf/draco_mesh.h"
#include "assets/gltf/model.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum { MODE_TRIANGLES = 4, MODE_STRIP = 5, MODE_FAN = 6 };

typedef struct {
    Model *model;
    const cJSON *json;
    const cJSON *draco_ids; // attribute name to id
    DracoMesh *draco;
} Source;

static uint32_t triangles_in(uint32_t mode, uint32_t corner_count) {
    if (mode == MODE_TRIANGLES)
        return corner_count / 3;
    return mode > MODE_TRIANGLES && corner_count > 2 ? corner_count - 2 : 0;
}

static uint32_t declared_triangles(Model *model, const cJSON *json) {
    uint32_t mode = field_integer(model, json, "mode", MODE_TRIANGLES);
    const cJSON *positions = field_target(model, field(json, "attributes"), "POSITION", ACCESSORS);
    const cJSON *indices = field_target(model, json, "indices", ACCESSORS);
    if (mode > MODE_FAN)
        model_fail(model, "%u is not a \"mode\"", mode);
    return positions ? triangles_in(mode, field_integer(model, indices ? indices : positions, "count", 0)) : 0;
}

static uint32_t count_items(const cJSON *first) {
    uint32_t count = 0;
    for (; first; first = first->next)
        count++;
    return count;
}

bool survey_meshes(Model *model) {
    for (uint32_t i = 0; i < model_count(model, MESHES); i++) {
        FileMesh *mesh = &model->meshes[i];
        for (const cJSON *json = field_array(model, model->tables[MESHES][i], "primitives"); json; json = json->next) {
            uint32_t target_count = count_items(field_array(model, json, "targets"));
            mesh->triangle_count += declared_triangles(model, json);
            mesh->target_count = MAX(mesh->target_count, target_count);
        }
        if (mesh->target_count > MAX_MORPH_TARGETS)
            model_fail(model, "it has %u morph targets, and the limit is %u", mesh->target_count, MAX_MORPH_TARGETS);
        if (mesh->triangle_count > MAX_MESH_TRIANGLES)
            model_fail(model, "it has %llu triangles, and the limit for a mesh is %u",
                       (unsigned long long)mesh->triangle_count, MAX_MESH_TRIANGLES);
        if (!model_check(model, MESHES, i))
            return false;
    }
    return true;
}

static bool open_draco(Source *source, const cJSON *json) {
    Span packed;
    if (!load_view(source->model, required_index(source->model, json, "bufferView", BUFFER_VIEWS), &packed))
        return false;
    source->draco_ids = field(json, "attributes");
    source->draco = draco_decode(packed.data, packed.size);
    return source->draco || model_fail(source->model, "its Draco data is damaged");
}

static bool unpack_attribute(const Source *source, const char *name, Accessor *accessor) {
    uint32_t id = field_integer(source->model, source->draco_ids, name, NONE);
    DracoLayout layout;
    if (!draco_attribute_layout(source->draco, id, &layout) || layout.width != accessor->width)
        return model_fail(source->model, "its Draco data has no fitting %s", name);
    accessor->type = layout.component_type;
    accessor->count = draco_vertex_count(source->draco);
    accessor->stride = layout.width * component_size(accessor->type);
    uint8_t *elements = model_allocate(source->model, accessor->count, accessor->stride);
    accessor->data = elements;
    return (elements && draco_copy_attribute(source->draco, id, elements)) ||
           model_fail(source->model, "its Draco data is damaged");
}

// False if it is absent, or on a fault.
static bool load_attribute(const Source *source, const char *name, uint32_t width, Accessor *accessor) {
    uint32_t index = field_index(source->model, field(source->json, "attributes"), name, ACCESSORS);
    if (index == NONE)
        return false;
    if (!field(source->draco_ids, name))
        return load_accessor(source->model, index, width, accessor);
    const cJSON *json = source->model->tables[ACCESSORS][index];
    *accessor = (Accessor){.width = width, .normalized = cJSON_IsTrue(field(json, "normalized"))};
    return unpack_attribute(source, name, accessor);
}

static bool load_set(const Source *source, const char *kind, uint32_t set, uint32_t width, Accessor *accessor) {
    char name[32];
    snprintf(name, sizeof name, "%s_%u", kind, set);
    return load_attribute(source, name, width, accessor);
}

static void load_skinning(const Source *source, Primitive *primitive) {
    for (uint32_t set = 0; set < MAX_JOINT_SETS; set++) {
        if (!load_set(source, "JOINTS", set, 4, &primitive->joints[set]) ||
            !load_set(source, "WEIGHTS", set, 4, &primitive->weights[set]))
            return;
        primitive->joint_set_count++;
    }
    if (field(field(source->json, "attributes"), "JOINTS_4"))
        model_fail(source->model, "its vertices have more than the limit of %u joints", 4 * MAX_JOINT_SETS);
}

static void load_targets(Model *model, const cJSON *json, Primitive *primitive) {
    const cJSON *first = field_array(model, json, "targets");
    primitive->targets = model_keep(model, NEW_ARRAY(Accessor, count_items(first)));
    for (const cJSON *target = first; target; target = target->next) {
        uint32_t index = field_index(model, target, "POSITION", ACCESSORS);
        Accessor *deltas = &primitive->targets[primitive->target_count++];
        if (index != NONE)
            load_accessor(model, index, 3, deltas);
    }
}

static void check_counts(Model *model, const Primitive *primitive, const Accessor *accessors, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        if (accessors[i].data && accessors[i].count < primitive->positions.count)
            model_fail(model, "an attribute has %u elements for %u vertices", accessors[i].count,
                       primitive->positions.count);
}

// Colours of three numbers have no alpha.
static void load_vertex_alpha(const Source *source, Primitive *primitive) {
    Model *model = source->model;
    if (!survey_material(model, primitive->material)->tests_alpha)
        return;
    const cJSON *colours = field_target(model, field(source->json, "attributes"), "COLOR_0", ACCESSORS);
    if (strcmp(field_text(model, colours, "type", ""), "VEC4") != 0)
        return;
    load_attribute(source, "COLOR_0", 4, &primitive->colours);
    check_counts(model, primitive, &primitive->colours, 1);
}

static bool load_attributes(const Source *source, Primitive *primitive) {
    Model *model = source->model;
    load_attribute(source, "POSITION", 3, &primitive->positions);
    uint32_t uv_set = material_uv_source(model, primitive->material).set;
    if (uv_set != NONE)
        load_set(source, "TEXCOORD", uv_set, 2, &primitive->uvs);
    load_vertex_alpha(source, primitive);
    load_skinning(source, primitive);
    load_targets(model, source->json, primitive);
    check_counts(model, primitive, &primitive->uvs, 1);
    check_counts(model, primitive, primitive->joints, MAX_JOINT_SETS);
    check_counts(model, primitive, primitive->weights, MAX_JOINT_SETS);
    check_counts(model, primitive, primitive->targets, primitive->target_count);
    return !model->failed;
}

// Without indices the result is absent, and has the vertices' count.
static bool load_corners(const Source *source, const Primitive *primitive, Accessor *corners) {
    Model *model = source->model;
    if (source->draco) {
        uint32_t count = draco_triangle_count(source->draco);
        uint32_t *indices = model_allocate(model, count, 3 * sizeof *indices);
        if (indices)
            draco_copy_indices(source->draco, indices);
        *corners = (Accessor){(const uint8_t *)indices, sizeof *indices, 3 * count, 1, COMPONENT_UINT32, false};
        return !model->failed;
    }
    uint32_t index = field_index(model, source->json, "indices", ACCESSORS);
    *corners = (Accessor){.count = primitive->positions.count};
    if (index != NONE && load_accessor(model, index, 1, corners) && !accessor_holds_indices(corners))
        model_fail(model, "indices must be unsigned integers");
    return !model->failed;
}

static uint32_t corner_position(uint32_t mode, uint32_t triangle, uint32_t corner) {
    if (mode == MODE_STRIP)
        return triangle + (triangle % 2 && corner ? 3 - corner : corner);
    if (mode == MODE_FAN)
        return corner == 2 ? 0 : triangle + 1 + corner;
    return 3 * triangle + corner;
}

// Keeps only the vertices in use, as primitives often share one large accessor.
static void list_triangles(Model *model, uint32_t mode, const Accessor *corners, Primitive *primitive) {
    uint32_t element_count = primitive->positions.count;
    primitive->triangle_count = triangles_in(mode, corners->count);
    size_t index_count = (size_t)3 * primitive->triangle_count;
    primitive->indices = model_allocate(model, index_count, sizeof(uint32_t));
    primitive->vertices = model_allocate(model, MIN(index_count, element_count), sizeof(uint32_t));
    uint32_t *numbers = NEW_ARRAY(uint32_t, element_count); // counted from 1
    for (uint32_t i = 0; i < index_count && !model->failed; i++) {
        uint32_t position = corner_position(mode, i / 3, i % 3);
        uint32_t element = corners->data ? (uint32_t)accessor_number(corners, position, 0) : position;
        if (element >= element_count) {
            model_fail(model, "it has the index %u, but %u vertices", element, element_count);
            break;
        }
        if (!numbers[element]) {
            primitive->vertices[primitive->vertex_count++] = element;
            numbers[element] = primitive->vertex_count;
        }
        primitive->indices[i] = numbers[element] - 1;
    }
    free(numbers);
}

static Primitive load_primitive(Model *model, const cJSON *json) {
    Source source = {.model = model, .json = json};
    Primitive primitive = {.material = field_index(model, json, "material", MATERIALS)};
    const cJSON *draco = extension(json, "KHR_draco_mesh_compression");
    uint32_t mode = draco ? MODE_TRIANGLES : field_integer(model, json, "mode", MODE_TRIANGLES);
    Accessor corners;
    if ((!draco || open_draco(&source, draco)) && load_attributes(&source, &primitive) &&
        load_corners(&source, &primitive, &corners))
        list_triangles(model, mode, &corners, &primitive);
    draco_free(source.draco);
    return primitive;
}

bool load_primitives(Model *model, uint32_t mesh) {
    FileMesh *file_mesh = &model->meshes[mesh];
    if (file_mesh->loaded)
        return true;
    arrclear(file_mesh->primitives);
    const cJSON *json = field_array(model, model->tables[MESHES][mesh], "primitives");
    for (uint32_t i = 0; json && !model->failed; json = json->next, i++) {
        if (!declared_triangles(model, json))
            continue;
        Primitive primitive = load_primitive(model, json);
        if (model->failed)
            error_prefix(&model->error, "primitives[%u]", i);
        else if (primitive.triangle_count)
            arrput(file_mesh->primitives, primitive);
    }
    file_mesh->loaded = !model->failed;
    return model_check(model, MESHES, mesh);
}
