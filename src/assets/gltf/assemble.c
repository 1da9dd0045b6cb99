// Puts the primitives of one node, or of all the scene's, together into a Mesh.
#include "assets/floats.h"
#include "assets/gltf/rigging.h"
#include "base/memory.h"

#include <string.h>

#define MAX_UV 1e6
#define MAX_ALPHA 1e6 // in units of the cutoff, where 255 already passes all but a clear texel

typedef struct {
    Model *model;
    Mesh *mesh; // its counts grow as its arrays fill
    uint32_t lod;
    bool whole_scene, detailed, rigged;
    Rigging rigging;
    IndexMap *mesh_materials;       // stb_ds map, from twice the file's index, plus 1 for a graded mask
    uint32_t solid_materials[2][2]; // by `glass` and `two_sided`
    bool graded;
} Assembly;

vec3 checked_position(Model *model, Vec3 position) {
    if (within_coordinate_limit(position))
        return narrow3(position);
    model_fail(model, "a vertex lies at (%g, %g, %g), and the limit for a coordinate is %g", position.x, position.y,
               position.z, MAX_COORDINATE);
    return (vec3){0};
}

static uint32_t add_material(Mesh *mesh, Material material) {
    size_t bytes = material_mask_words(&material) * sizeof(uint32_t);
    if (material.mask_bits)
        material.mask_bits = memcpy(reallocate(NULL, bytes), material.mask_bits, bytes);
    mesh->materials = reallocate(mesh->materials, (mesh->material_count + 1) * sizeof(Material));
    mesh->materials[mesh->material_count] = material;
    return mesh->material_count++;
}

// Solid materials that cast alike become one, so that their triangles can share clusters.
static uint32_t mesh_material(Assembly *assembly, const Material *material, uint32_t index) {
    if (!material->mask_bits) {
        uint32_t *number = &assembly->solid_materials[material->glass][material->two_sided];
        if (*number == NONE)
            *number =
                add_material(assembly->mesh, (Material){.two_sided = material->two_sided, .glass = material->glass});
        return *number;
    }
    uint32_t key = 2 * index + material->graded;
    if (hmgeti(assembly->mesh_materials, key) < 0) {
        if (!model_reserve(assembly->model, material_mask_words(material) * sizeof(uint32_t)))
            return NONE;
        uint32_t number = add_material(assembly->mesh, *material);
        hmput(assembly->mesh_materials, key, number);
    }
    return hmget(assembly->mesh_materials, key);
}

static void add_uvs(Assembly *assembly, const Primitive *primitive, vec2 *uvs) {
    UvSource source = material_uv_source(assembly->model, primitive->material);
    for (uint32_t i = 0; primitive->uvs.data && i < primitive->vertex_count; i++) {
        double u = accessor_number(&primitive->uvs, primitive->vertices[i], 0);
        double v = accessor_number(&primitive->uvs, primitive->vertices[i], 1);
        double x = source.offset[0] + u * source.u_axis[0] + v * source.v_axis[0];
        double y = source.offset[1] + u * source.u_axis[1] + v * source.v_axis[1];
        if (fabs(x) <= MAX_UV && fabs(y) <= MAX_UV)
            uvs[i] = (vec2){narrow(x), narrow(y)};
        else
            model_fail(assembly->model, "a texture coordinate is (%g, %g), and the limit is %g", x, y, MAX_UV);
    }
}

static double vertex_alpha(const Primitive *primitive, uint32_t vertex) {
    return fmin(fmax(accessor_number(&primitive->colours, primitive->vertices[vertex], 3), 0), 1);
}

static const Material *material_of(Assembly *assembly, const Primitive *primitive) {
    static const Material solid = {0};
    if (!assembly->detailed)
        return &solid;
    double least_alpha = 1;
    for (uint32_t i = 0; primitive->colours.data && i < primitive->vertex_count; i++)
        least_alpha = fmin(least_alpha, vertex_alpha(primitive, i));
    return load_material(assembly->model, primitive->material, least_alpha);
}

static void add_alphas(Assembly *assembly, const Primitive *primitive, float *alphas) {
    const FileMaterial *material = survey_material(assembly->model, primitive->material);
    for (uint32_t i = 0; i < primitive->vertex_count; i++)
        alphas[i] = narrow(fmin(vertex_alpha(primitive, i) * material->factor / material->cutoff, MAX_ALPHA));
    assembly->graded = true;
}

static void add_primitive(Assembly *assembly, const Primitive *primitive, const Binding *binding,
                          const Affine *placement) {
    Mesh *mesh = assembly->mesh;
    const Material *material = material_of(assembly, primitive);
    uint32_t number = material ? mesh_material(assembly, material, primitive->material) : NONE;
    if (number == NONE)
        return;
    if (material->mask_bits)
        add_uvs(assembly, primitive, &mesh->uvs[mesh->vertex_count]);
    if (material->graded)
        add_alphas(assembly, primitive, &mesh->alphas[mesh->vertex_count]);
    if (material->glass)
        mesh->glass_triangle_count += primitive->triangle_count;
    if (assembly->rigged)
        rigging_add_vertices(&assembly->rigging, binding, primitive, placement);
    for (uint32_t i = 0; !assembly->rigged && i < primitive->vertex_count; i++) {
        Vec3 position = affine_point(placement, accessor_vec3(&primitive->positions, primitive->vertices[i]));
        mesh->positions[mesh->vertex_count + i] = checked_position(assembly->model, position);
    }
    bool mirrored = (affine_determinant(placement) < 0) != binding->mirrored;
    for (size_t i = 0; i < primitive->triangle_count; i++) {
        const uint32_t *from = &primitive->indices[3 * i];
        uint32_t *to = &mesh->indices[(size_t)3 * mesh->triangle_count];
        to[0] = mesh->vertex_count + from[0];
        to[1] = mesh->vertex_count + from[mirrored ? 2 : 1];
        to[2] = mesh->vertex_count + from[mirrored ? 1 : 2];
        mesh->triangle_materials[mesh->triangle_count++] = number;
    }
    mesh->vertex_count += primitive->vertex_count;
}

static bool is_ever_moved(const Model *model, uint32_t file_node) {
    for (uint32_t at = file_node; at != NONE; at = model->motion->nodes[at].parent) {
        const MotionNode *node = &model->motion->nodes[at];
        for (size_t i = 0; i < arrlenu(node->tracks); i++)
            if (node->tracks[i].kind <= TRACK_SCALE)
                return true;
    }
    return false;
}

static FileLod shown_for(const Assembly *assembly, uint32_t node) {
    return node_at_lod(assembly->model, assembly->model->node_sources[node], assembly->lod);
}

static uint32_t file_mesh_index(const Assembly *assembly, uint32_t node) {
    return assembly->model->file_nodes[shown_for(assembly, node).node].mesh;
}

static uint32_t copy_count(const Assembly *assembly, uint32_t node) {
    return assembly->whole_scene ? assembly->model->nodes[node].instance_count : 1;
}

static void add_node(Assembly *assembly, uint32_t index) {
    Model *model = assembly->model;
    const GltfNode *node = &model->nodes[index];
    const Primitive *primitives = model->meshes[file_mesh_index(assembly, index)].primitives;
    bool follows_node = assembly->whole_scene && is_ever_moved(model, model->node_sources[index]);
    FileLod shown = shown_for(assembly, index);
    bool skinned = model->file_nodes[shown.node].skin != NONE;
    Binding binding = {0};
    if (assembly->rigged)
        binding = rigging_bind(&assembly->rigging, shown.node,
                               follows_node && !node->skinned ? model->node_sources[index] : NONE);
    const Affine identity = AFFINE_IDENTITY;
    const Affine *world = follows_node ? &identity : &node->world;
    for (uint32_t copy = 0; arrlenu(primitives) > 0 && copy < copy_count(assembly, index); copy++) {
        Affine placement = assembly->whole_scene && !skinned ? gltf_instance_transform(node, world, copy) : identity;
        if (shown.node != model->node_sources[index])
            placement = affine_multiply(&placement, &shown.placement);
        for (size_t i = 0; i < arrlenu(primitives) && !model->failed; i++)
            add_primitive(assembly, &primitives[i], &binding, &placement);
    }
    model_check(model, NODES, shown.node);
}

static bool check_triangle_count(Model *model, uint64_t count) {
    return count <= MAX_MESH_TRIANGLES ||
           model_fail(model, "it has at least %llu triangles, and the limit for one mesh is %u: load it as a scene",
                      (unsigned long long)count, MAX_MESH_TRIANGLES);
}

// Loads the nodes' primitives, and makes room for them. The declared count is checked first, for a quick refusal.
static bool prepare(Assembly *assembly, const uint32_t *nodes) {
    Model *model = assembly->model;
    uint64_t declared = 0;
    for (size_t i = 0; i < arrlenu(nodes); i++)
        declared += model->meshes[file_mesh_index(assembly, nodes[i])].triangle_count * copy_count(assembly, nodes[i]);
    if (!check_triangle_count(model, declared))
        return false;
    uint64_t vertices = 0;
    uint64_t triangles = 0;
    for (size_t i = 0; i < arrlenu(nodes); i++) {
        if (!load_primitives(model, file_mesh_index(assembly, nodes[i])))
            return false;
        const FileMesh *source = &model->meshes[file_mesh_index(assembly, nodes[i])];
        for (size_t p = 0; p < arrlenu(source->primitives); p++) {
            vertices += (uint64_t)source->primitives[p].vertex_count * copy_count(assembly, nodes[i]);
            triangles += (uint64_t)source->primitives[p].triangle_count * copy_count(assembly, nodes[i]);
        }
        assembly->rigged |= model->file_nodes[shown_for(assembly, nodes[i]).node].skin != NONE ||
                            source->target_count > 0 ||
                            (assembly->whole_scene && is_ever_moved(model, model->node_sources[nodes[i]]));
    }
    if (!check_triangle_count(model, triangles))
        return false;
    assembly->mesh = NEW(Mesh);
    *assembly->mesh = (Mesh){.positions = NEW_ARRAY(vec3, vertices),
                             .uvs = NEW_ARRAY(vec2, vertices),
                             .alphas = NEW_ARRAY(float, vertices),
                             .indices = NEW_ARRAY(uint32_t, 3 * triangles),
                             .triangle_materials = NEW_ARRAY(uint32_t, triangles)};
    return true;
}

static void fill(Assembly *assembly, const uint32_t *nodes) {
    Mesh *mesh = assembly->mesh;
    if (assembly->rigged)
        assembly->rigging = rigging_begin(assembly->model);
    for (size_t i = 0; i < arrlenu(nodes) && !assembly->model->failed; i++)
        add_node(assembly, nodes[i]);
    if (assembly->rigged)
        rigging_finish(&assembly->rigging, mesh, assembly->detailed);
    else
        mesh->bounds = box_of_points(mesh->positions, mesh->vertex_count);
    if (hmlenu(assembly->mesh_materials) == 0) {
        free(mesh->uvs);
        mesh->uvs = NULL;
    }
    if (!assembly->graded) {
        free(mesh->alphas);
        mesh->alphas = NULL;
    }
    hmfree(assembly->mesh_materials);
}

Mesh *assemble_mesh(Model *model, uint32_t node, uint32_t lod, bool detailed) {
    Assembly assembly = {.model = model,
                         .lod = lod,
                         .whole_scene = node == NONE,
                         .detailed = detailed,
                         .solid_materials = {{NONE, NONE}, {NONE, NONE}}};
    uint32_t *nodes = NULL;
    if (node != NONE)
        arrput(nodes, node);
    for (uint32_t i = 0; node == NONE && i < arrlenu(model->nodes); i++)
        if (model->nodes[i].mesh != NONE && model->nodes[i].switches.shown && shown_for(&assembly, i).node != NONE)
            arrput(nodes, i);
    if (prepare(&assembly, nodes))
        fill(&assembly, nodes);
    arrfree(nodes);
    if (!model->failed)
        return assembly.mesh;
    mesh_free(assembly.mesh);
    return NULL;
}
