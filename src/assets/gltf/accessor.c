// Typed views of buffers: interleaved, quantized and sparse.
#include "assets/gltf/model.h"

#include <assert.h>
#include <string.h>

#define MAX_ELEMENTS (3 * MAX_MESH_TRIANGLES)

size_t component_size(ComponentType type) {
    switch (type) {
    case COMPONENT_INT8:
    case COMPONENT_UINT8:
        return 1;
    case COMPONENT_INT16:
    case COMPONENT_UINT16:
        return 2;
    case COMPONENT_UINT32:
    case COMPONENT_FLOAT:
        return 4;
    }
    return 0;
}

static size_t element_size(const Accessor *accessor) {
    return accessor->width * component_size(accessor->type);
}

bool accessor_holds_indices(const Accessor *accessor) {
    return !accessor->normalized && (accessor->type == COMPONENT_UINT8 || accessor->type == COMPONENT_UINT16 ||
                                     accessor->type == COMPONENT_UINT32);
}

static double dequantize(const Accessor *accessor, double value, double largest) {
    return accessor->normalized ? fmax(value / largest, -1) : value;
}

double accessor_number(const Accessor *accessor, uint32_t element, uint32_t component) {
    assert(accessor->data && element < accessor->count);
    const uint8_t *bytes = accessor->data + element * accessor->stride + component * component_size(accessor->type);
    union {
        int16_t i16;
        uint16_t u16;
        uint32_t u32;
        float f32;
    } value;
    switch (accessor->type) {
    case COMPONENT_INT8:
        return dequantize(accessor, (int8_t)*bytes, INT8_MAX);
    case COMPONENT_UINT8:
        return dequantize(accessor, *bytes, UINT8_MAX);
    case COMPONENT_INT16:
        memcpy(&value, bytes, 2);
        return dequantize(accessor, value.i16, INT16_MAX);
    case COMPONENT_UINT16:
        memcpy(&value, bytes, 2);
        return dequantize(accessor, value.u16, UINT16_MAX);
    default:
        memcpy(&value, bytes, 4);
        return accessor->type == COMPONENT_FLOAT ? (double)value.f32 : (double)value.u32;
    }
}

Vec3 accessor_vec3(const Accessor *accessor, uint32_t element) {
    return (Vec3){accessor_number(accessor, element, 0), accessor_number(accessor, element, 1),
                  accessor_number(accessor, element, 2)};
}

static ComponentType read_component_type(Model *model, const cJSON *json) {
    ComponentType type = field_integer(model, json, "componentType", 0);
    if (!component_size(type))
        model_fail(model, "%u is not a \"componentType\"", type);
    return type;
}

// Points the accessor into the buffer view that `json` names.
static bool attach_view(Model *model, const cJSON *json, Accessor *accessor) {
    uint32_t index = required_index(model, json, "bufferView", BUFFER_VIEWS);
    size_t offset = field_integer(model, json, "byteOffset", 0);
    Span view;
    if (!load_view(model, index, &view))
        return false;
    size_t size = element_size(accessor);
    size_t stride = field_integer(model, model->tables[BUFFER_VIEWS][index], "byteStride", 0);
    accessor->stride = stride ? stride : size;
    if (accessor->stride < size)
        return model_fail(model, "its elements have %zu bytes, but the \"byteStride\" is %zu", size, stride);
    size_t end = accessor->count ? offset + (accessor->count - 1) * accessor->stride + size : offset;
    if (end > view.size)
        return model_fail(model, "it ends at byte %zu of a buffer view of %zu", end, view.size);
    accessor->data = view.data + offset;
    return !model->failed;
}

static bool apply_sparse(Model *model, const cJSON *json, Accessor *accessor) {
    Accessor values = *accessor;
    values.count = field_integer(model, json, "count", 0);
    Accessor indices = {.count = values.count, .width = 1, .type = read_component_type(model, field(json, "indices"))};
    if (!accessor_holds_indices(&indices))
        return model_fail(model, "sparse indices must be unsigned integers");
    if (!attach_view(model, field(json, "indices"), &indices) || !attach_view(model, field(json, "values"), &values))
        return false;
    size_t size = element_size(accessor);
    uint8_t *dense = model_allocate(model, accessor->count, size);
    if (!dense)
        return false;
    for (size_t i = 0; accessor->stride && i < accessor->count; i++)
        memcpy(dense + i * size, accessor->data + i * accessor->stride, size);
    for (uint32_t i = 0; i < indices.count; i++) {
        size_t element = (size_t)accessor_number(&indices, i, 0);
        if (element >= accessor->count)
            return model_fail(model, "the sparse index %zu is past its %u elements", element, accessor->count);
        memcpy(dense + element * size, values.data + i * values.stride, size);
    }
    accessor->data = dense;
    accessor->stride = size;
    return true;
}

static void read_accessor(Model *model, const cJSON *json, Accessor *result) {
    static const char *const type_names[] = {"SCALAR", "VEC2", "VEC3", "VEC4", "MAT4", NULL};
    static const uint32_t widths[] = {1, 2, 3, 4, 16};
    static const uint8_t zeros[16 * sizeof(float)];
    Accessor accessor = {.data = zeros, .normalized = cJSON_IsTrue(field(json, "normalized"))};
    accessor.count = field_integer(model, json, "count", 0);
    accessor.width = widths[field_choice(model, json, "type", type_names)];
    accessor.type = read_component_type(model, json);
    if (accessor.count > MAX_ELEMENTS)
        model_fail(model, "it has %u elements, and the limit is %u", accessor.count, MAX_ELEMENTS);
    if (!model->failed && field(json, "bufferView"))
        attach_view(model, json, &accessor);
    if (!model->failed && field(json, "sparse"))
        apply_sparse(model, field(json, "sparse"), &accessor);
    if (!model->failed)
        *result = accessor;
}

bool load_accessor(Model *model, uint32_t index, uint32_t width, Accessor *accessor) {
    if (model->failed)
        return false;
    if (!model->accessors[index].data)
        read_accessor(model, model->tables[ACCESSORS][index], &model->accessors[index]);
    *accessor = model->accessors[index];
    if (accessor->width != width)
        model_fail(model, "its elements have %u numbers where %u are needed", accessor->width, width);
    return model_check(model, ACCESSORS, index);
}
