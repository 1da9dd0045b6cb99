// The interface in assets/gltf.h.
#include "assets/floats.h"
#include "assets/gltf/model.h"
#include "base/memory.h"
#include "base/output_file.h"

// Past this many transformed vertices, a summary's bounds grow by the instances' boxes instead.
#define MAX_SUMMARY_WORK 1000000000u

// Hands a fault over to the caller, and leaves the model fit for further requests.
static bool report(Model *model, Error *error) {
    if (!model->failed)
        return true;
    *error = model->error;
    model->failed = false;
    return fail_within(error, "%s", model->path);
}

static bool make_caches(Model *model) {
    model_index_tables(model);
    model->buffers = model_allocate(model, model_count(model, BUFFERS), sizeof(Span));
    model->views = model_allocate(model, model_count(model, BUFFER_VIEWS), sizeof(Span));
    model->accessors = model_allocate(model, model_count(model, ACCESSORS), sizeof(Accessor));
    model->materials = model_allocate(model, model_count(model, MATERIALS) + 1, sizeof(FileMaterial));
    model->meshes = model_allocate(model, model_count(model, MESHES), sizeof(FileMesh));
    model->file_nodes = model_allocate(model, model_count(model, NODES), sizeof(FileNode));
    return !model->failed;
}

Gltf *gltf_open(const char *path, Error *error) {
    Bytes bytes;
    if (!file_read(path, MAX_GLTF_BYTES, &bytes, error))
        return NULL;
    output_protect(path);
    Model *model = NEW(Model);
    model->path = model_keep(model, copy_text(path));
    model->file_bytes = bytes.size;
    model->motion = motion_create();
    if (load_container(model, bytes) && make_caches(model) && survey_meshes(model) && load_nodes(model) &&
        load_animations(model) && load_scene(model))
        list_files(model);
    Gltf *gltf = NEW(Gltf);
    *gltf = (Gltf){
        .nodes = model->nodes,
        .animations = model->animations,
        .files = model->files,
        .node_count = (uint32_t)arrlenu(model->nodes),
        .animation_count = (uint32_t)arrlenu(model->animations),
        .file_count = (uint32_t)arrlenu(model->files),
        .mesh_count = (uint32_t)arrlenu(model->mesh_sources),
        .has_switches = model->has_switches,
        .model = model,
    };
    if (report(model, error))
        return gltf;
    gltf_close(gltf);
    return NULL;
}

void gltf_close(Gltf *gltf) {
    if (!gltf)
        return;
    Model *model = gltf->model;
    for (uint32_t i = 0; model->meshes && i < model_count(model, MESHES); i++)
        arrfree(model->meshes[i].primitives);
    for (uint32_t i = 0; model->file_nodes && i < model_count(model, NODES); i++)
        arrfree(model->file_nodes[i].lods);
    for (size_t i = 0; i < arrlenu(model->mesh_sources); i++)
        arrfree(model->mesh_sources[i].lods);
    for (size_t i = 0; i < arrlenu(model->blocks); i++)
        free(model->blocks[i]);
    for (int table = 0; table < TABLE_COUNT; table++)
        arrfree(model->tables[table]);
    arrfree(model->blocks);
    arrfree(model->nodes);
    arrfree(model->node_sources);
    arrfree(model->mesh_sources);
    arrfree(model->animations);
    arrfree(model->files);
    motion_release(model->motion);
    cJSON_Delete(model->json);
    free(model);
    free(gltf);
}

size_t gltf_bytes(const Gltf *gltf) {
    return gltf->model->file_bytes + gltf->model->block_bytes;
}

Mesh *gltf_mesh(Gltf *gltf, uint32_t mesh, Error *error) {
    const MeshSource *source = &gltf->model->mesh_sources[mesh];
    Mesh *result = assemble_mesh(gltf->model, source->node, source->lod, true);
    return report(gltf->model, error) ? result : NULL;
}

Mesh *gltf_merged_mesh(Gltf *gltf, Error *error) {
    bool animated = false;
    for (uint32_t i = 0; gltf->has_switches && i < gltf->node_count; i++)
        animated |= visibility_is_animated(gltf->model, gltf->model->node_sources[i]);
    if (animated)
        warning("%s: its animations show or hide nodes, which one mesh cannot do; place it with a `scene` event",
                gltf->model->path);
    return gltf_merged_lod(gltf, 0, error);
}

const GltfLod *gltf_mesh_lods(const Gltf *gltf, uint32_t mesh) {
    return gltf->model->mesh_sources[mesh].lods;
}

const GltfLod *gltf_merged_lods(const Gltf *gltf) {
    const GltfLod *longest = NULL;
    for (const GltfNode *node = gltf->nodes; node < arrend(gltf->nodes); node++)
        if (node->mesh != NONE && node->switches.shown && arrlenu(gltf_mesh_lods(gltf, node->mesh)) > arrlenu(longest))
            longest = gltf_mesh_lods(gltf, node->mesh);
    return longest;
}

Mesh *gltf_merged_lod(Gltf *gltf, uint32_t lod, Error *error) {
    Mesh *result = assemble_mesh(gltf->model, NONE, lod, true);
    return report(gltf->model, error) ? result : NULL;
}

Mesh *mesh_from_gltf(const char *path, Error *error) {
    Gltf *gltf = gltf_open(path, error);
    Mesh *mesh = gltf ? gltf_merged_mesh(gltf, error) : NULL;
    gltf_close(gltf);
    return mesh;
}

static uint64_t declared_triangles(const Model *model, uint32_t mesh) {
    const MeshSource *source = &model->mesh_sources[mesh];
    uint32_t node = node_at_lod(model, model->node_sources[source->node], source->lod).node;
    return model->meshes[model->file_nodes[node].mesh].triangle_count;
}

uint64_t gltf_declared_triangles(const Gltf *gltf, bool merged) {
    uint64_t triangles = 0;
    for (uint32_t mesh = 0; !merged && mesh < gltf->mesh_count; mesh++)
        triangles += declared_triangles(gltf->model, mesh);
    for (uint32_t node = 0; merged && node < gltf->node_count; node++)
        if (gltf->nodes[node].mesh != NONE && gltf->nodes[node].switches.shown)
            triangles += declared_triangles(gltf->model, gltf->nodes[node].mesh) * gltf->nodes[node].instance_count;
    return triangles;
}

const char *gltf_mesh_name(const Gltf *gltf, uint32_t mesh) {
    Model *model = gltf->model;
    const MeshSource *source = &model->mesh_sources[mesh];
    uint32_t index = model->file_nodes[node_at_lod(model, model->node_sources[source->node], source->lod).node].mesh;
    const char *name = cJSON_GetStringValue(field(model->tables[MESHES][index], "name"));
    if (!model->meshes[index].name)
        model->meshes[index].name = name && *name ? name : model_keep(model, format_text("mesh%u", index));
    return model->meshes[index].name;
}

static void summarize_instance(GltfSummary *summary, const Mesh *mesh, const Affine *transform, uint64_t *work) {
    summary->instances++;
    summary->triangles += mesh->triangle_count;
    if (mesh->triangle_count == 0)
        return;
    Box loose = box_union(summary->bounds, box_transformed(mesh->bounds, transform));
    if (vec3_equal(loose.min, summary->bounds.min) && vec3_equal(loose.max, summary->bounds.max))
        return;
    *work += mesh->vertex_count;
    if (*work > MAX_SUMMARY_WORK)
        summary->bounds = loose;
    for (uint32_t i = 0; *work <= MAX_SUMMARY_WORK && i < mesh->vertex_count; i++)
        summary->bounds = box_with_point(summary->bounds, affine_point(transform, widen3(mesh->positions[i])));
}

bool gltf_summarize(Gltf *gltf, GltfSummary *summary, Error *error) {
    Model *model = gltf->model;
    *summary = (GltfSummary){.bounds = BOX_EMPTY};
    // The nodes of each mesh form a chain, so that one mesh at a time is in memory.
    uint32_t *next = NEW_ARRAY(uint32_t, gltf->node_count);
    uint32_t *first = NEW_ARRAY(uint32_t, gltf->mesh_count); // both count from 1
    for (uint32_t i = 0; i < gltf->node_count; i++) {
        if (gltf->nodes[i].mesh != NONE) {
            next[i] = first[gltf->nodes[i].mesh];
            first[gltf->nodes[i].mesh] = i + 1;
        }
    }
    uint64_t work = 0;
    for (uint32_t i = 0; i < gltf->mesh_count && !model->failed; i++) {
        Mesh *mesh = assemble_mesh(model, model->mesh_sources[i].node, model->mesh_sources[i].lod, false);
        for (uint32_t link = first[i]; mesh && link; link = next[link - 1]) {
            const GltfNode *node = &gltf->nodes[link - 1];
            for (uint32_t copy = 0; copy < node->instance_count; copy++) {
                Affine transform = gltf_instance_transform(node, &node->world, copy);
                summarize_instance(summary, mesh, &transform, &work);
            }
        }
        mesh_free(mesh);
    }
    free(next);
    free(first);
    return report(model, error);
}

Affine gltf_instance_transform(const GltfNode *node, const Affine *world, uint32_t instance) {
    if (node->skinned)
        return AFFINE_IDENTITY;
    return node->copies ? affine_multiply(world, &node->copies[instance]) : *world;
}

void gltf_pose(const Gltf *gltf, uint32_t animation, double seconds, Affine *worlds) {
    const Model *model = gltf->model;
    const Affine identity = AFFINE_IDENTITY;
    double time = motion_looped_time(model->motion, animation, seconds);
    for (uint32_t i = 0; i < gltf->node_count; i++) {
        Affine local = motion_local(&model->motion->nodes[model->node_sources[i]], animation, time);
        uint32_t parent = gltf->nodes[i].parent;
        worlds[i] = affine_multiply(parent == NONE ? &identity : &worlds[parent], &local);
    }
}

static bool file_node_moves(const Model *model, uint32_t node, uint32_t animation) {
    for (uint32_t at = node; at != NONE; at = model->motion->nodes[at].parent)
        if (motion_moves_node(&model->motion->nodes[at], animation))
            return true;
    return false;
}

bool gltf_node_moves(const Gltf *gltf, uint32_t node, uint32_t animation) {
    return file_node_moves(gltf->model, gltf->model->node_sources[node], animation);
}

bool gltf_node_deforms(const Gltf *gltf, uint32_t node, uint32_t animation) {
    const Model *model = gltf->model;
    uint32_t source = model->node_sources[node];
    if (gltf->nodes[node].mesh == NONE)
        return false;
    if (motion_track(&model->motion->nodes[source], animation, TRACK_WEIGHTS))
        return true;
    uint32_t skin = model->file_nodes[source].skin;
    const cJSON *joints = skin == NONE ? NULL : field(model->tables[SKINS][skin], "joints");
    // A skin is checked with its mesh, which may be still to come.
    for (const cJSON *joint = joints ? joints->child : NULL; joint; joint = joint->next)
        if (joint->valueint >= 0 && (uint32_t)joint->valueint < model_count(model, NODES) &&
            file_node_moves(model, (uint32_t)joint->valueint, animation))
            return true;
    return false;
}
