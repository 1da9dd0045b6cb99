#include "assets/gltf/draco_mesh.h"

#include <draco/compression/decode.h>

struct DracoMesh {
    draco::Mesh mesh;
};

DracoMesh *draco_decode(const uint8_t *data, size_t size) {
    try {
        auto result = std::make_unique<DracoMesh>();
        draco::DecoderBuffer buffer;
        buffer.Init(reinterpret_cast<const char *>(data), size);
        return draco::Decoder().DecodeBufferToGeometry(&buffer, &result->mesh).ok() ? result.release() : nullptr;
    } catch (const std::exception &) {
        return nullptr; // damaged counts make it ask for more memory than there is
    }
}

void draco_free(DracoMesh *mesh) {
    delete mesh;
}

uint32_t draco_vertex_count(const DracoMesh *mesh) {
    return mesh->mesh.num_points();
}

uint32_t draco_triangle_count(const DracoMesh *mesh) {
    return mesh->mesh.num_faces();
}

void draco_copy_indices(const DracoMesh *mesh, uint32_t *indices) {
    for (draco::FaceIndex face(0); face < mesh->mesh.num_faces(); ++face)
        for (draco::PointIndex point : mesh->mesh.face(face))
            *indices++ = point.value();
}

bool draco_attribute_layout(const DracoMesh *mesh, uint32_t id, DracoLayout *layout) {
    static const std::pair<draco::DataType, uint32_t> types[] = {{draco::DT_INT8, 5120},   {draco::DT_UINT8, 5121},
                                                                 {draco::DT_INT16, 5122},  {draco::DT_UINT16, 5123},
                                                                 {draco::DT_UINT32, 5125}, {draco::DT_FLOAT32, 5126}};
    const draco::PointAttribute *attribute = mesh->mesh.GetAttributeByUniqueId(id);
    for (auto [draco_type, gltf_type] : types) {
        if (attribute && attribute->data_type() == draco_type) {
            *layout = {gltf_type, static_cast<uint32_t>(attribute->num_components())};
            return true;
        }
    }
    return false;
}

bool draco_copy_attribute(const DracoMesh *mesh, uint32_t id, uint8_t *elements) {
    const draco::PointAttribute *attribute = mesh->mesh.GetAttributeByUniqueId(id);
    if (!attribute->is_mapping_identity() && attribute->indices_map_size() < mesh->mesh.num_points())
        return false;
    size_t size = static_cast<size_t>(attribute->num_components()) * draco::DataTypeLength(attribute->data_type());
    for (draco::PointIndex point(0); point < mesh->mesh.num_points(); ++point) {
        draco::AttributeValueIndex value = attribute->mapped_index(point);
        if (value.value() >= attribute->size())
            return false;
        memcpy(elements + point.value() * size, attribute->GetAddress(value), size);
    }
    return true;
}
