#include "vsm/geometry.h"

#include "base/memory.h"
#include "vsm/alpha_mask.h"
#include "vsm/units.h"

#include <string.h>

// A block being filled on the host.
typedef struct {
    Block block;
    uint32_t *words;
} Staged;

Geometry geometry_create(Gpu *gpu) {
    Geometry geometry = {.gpu = gpu};
    // Idle threads read item 0 of any type.
    geometry_take(&geometry, WORDS_OF(GpuMesh));
    return geometry;
}

void geometry_free(Geometry *geometry) {
    gpu_buffer_free(geometry->gpu, &geometry->buffer);
    ranges_free(&geometry->space);
    arrfree(geometry->meshes);
}

Block geometry_take(Geometry *geometry, uint64_t words) {
    Block block = {.words = ranges_take(&geometry->space, words)};
    if (geometry->space.end > UINT32_MAX / 4 && !gpu_failed(geometry->gpu))
        error_set(&geometry->gpu->failure, STATUS_BAD_INPUT, "the meshes and their poses take more than 4 GiB");
    gpu_buffer_reserve(geometry->gpu, &geometry->buffer, geometry->space.end * sizeof(uint32_t), "meshes");
    gpu_discard(geometry->gpu, &geometry->buffer, block.words.first * sizeof(uint32_t), words * sizeof(uint32_t));
    return block;
}

uint32_t block_place(Block *block, size_t item_words, uint64_t count) {
    uint64_t index = (block->words.first + block->used + item_words - 1) / item_words;
    block->used = (index + count) * item_words - block->words.first;
    return (uint32_t)index;
}

// Returns the host's copy of a new section, filled from `items` unless that is NULL.
static void *stage(Staged *staged, size_t item_words, uint64_t count, const void *items, uint32_t *index) {
    *index = block_place(&staged->block, item_words, count);
    uint32_t *section = staged->words + ((uint64_t)*index * item_words - staged->block.words.first);
    if (items && count)
        memcpy(section, items, count * item_words * sizeof(uint32_t));
    return section;
}

#define STAGE(staged, Type, count, items, index) ((Type *)stage(staged, WORDS_OF(Type), count, items, index))

static uint64_t words_needed(const Mesh *mesh, const ClusterSet *set) {
    uint64_t words = SECTION_WORDS(GpuMesh, 1) + SECTION_WORDS(Cluster, set->cluster_count) +
                     SECTION_WORDS(ClusterNode, set->node_count) + SECTION_WORDS(vec3, set->vertex_count) +
                     SECTION_WORDS(uint, set->triangle_count) + SECTION_WORDS(AlphaMask, mesh->material_count) +
                     SECTION_WORDS(vec3, mesh->uvs ? set->vertex_count : 0);
    for (uint32_t i = 0; i < mesh->material_count; i++)
        words += material_mask_words(&mesh->materials[i]);
    if (mesh->rig)
        words += SECTION_WORDS(RigVertex, set->vertex_count) +
                 SECTION_WORDS(JointWeight, mesh->rig->joint_weight_count) +
                 SECTION_WORDS(MorphDelta, mesh->rig->morph_delta_count);
    return words;
}

// Returns the first mask's index.
static uint32_t stage_masks(Staged *staged, const Mesh *mesh) {
    uint32_t first;
    AlphaMask *masks = STAGE(staged, AlphaMask, mesh->material_count, NULL, &first);
    for (uint32_t i = 0; i < mesh->material_count; i++) {
        const Material *material = &mesh->materials[i];
        masks[i] = alpha_mask_of(material);
        STAGE(staged, uint, material_mask_words(material), material->mask_bits, &masks[i].first_word);
    }
    return first;
}

static void stage_clusters(Staged *staged, const Mesh *mesh, const ClusterSet *set, StoredMesh *stored) {
    uint32_t first_triangle, first_uv;
    uint32_t first_mask = stage_masks(staged, mesh);
    STAGE(staged, uint, set->triangle_count, set->triangles, &first_triangle);
    STAGE(staged, vec3, set->vertex_count, set->positions, &stored->first_vertex);
    vec3 *uvs = STAGE(staged, vec3, mesh->uvs ? set->vertex_count : 0, NULL, &first_uv);
    for (uint32_t i = 0; i < set->vertex_count; i++) {
        uint32_t vertex = set->vertices[i];
        if (mesh->uvs)
            uvs[i] = (vec3){mesh->uvs[vertex].x, mesh->uvs[vertex].y, mesh->alphas ? mesh->alphas[vertex] : 1};
    }
    Cluster *clusters = STAGE(staged, Cluster, set->cluster_count, set->clusters, &stored->first_cluster);
    for (uint32_t i = 0; i < set->cluster_count; i++) {
        Cluster *cluster = &clusters[i];
        const Material *material = &mesh->materials[cluster->material];
        cluster->first_uv = first_uv + cluster->first_vertex;
        cluster->first_vertex += stored->first_vertex;
        cluster->first_triangle += first_triangle;
        cluster->material = (first_mask + cluster->material) << MATERIAL_MASK_SHIFT |
                            flag_if(material->two_sided, MATERIAL_TWO_SIDED) |
                            flag_if(material->mask_bits, MATERIAL_MASKED) | flag_if(material->glass, MATERIAL_GLASS);
        stored->masked |= material->mask_bits != NULL;
    }
}

static void stage_hierarchy(Staged *staged, const Mesh *mesh, const ClusterSet *set, StoredMesh *stored) {
    uint32_t first_node;
    ClusterNode *nodes = STAGE(staged, ClusterNode, set->node_count, set->nodes, &first_node);
    for (uint32_t i = 0; i < set->node_count; i++)
        nodes[i].first_cluster += stored->first_cluster;

    // All of a flat mesh moves in the wind.
    double height = mesh->bounds.max.y - mesh->bounds.min.y;
    bool flat = !(height > 1e-6);
    GpuMesh *header = STAGE(staged, GpuMesh, 1, NULL, &stored->index);
    *header = (GpuMesh){.lod_center = set->lod_center,
                        .lod_radius = set->lod_radius,
                        .level_count = set->level_count,
                        .triangle_count = mesh->triangle_count - mesh->glass_triangle_count,
                        .bend_scale = flat ? 0 : (float)(1 / height),
                        .bend_offset = flat ? 1 : device_float(-mesh->bounds.min.y / height)};
    for (uint32_t i = 0; i < set->level_count; i++) {
        header->levels[i] = set->levels[i];
        header->levels[i].first_node += first_node;
    }
}

static void stage_rig(Staged *staged, const Rig *rig, const ClusterSet *set, StoredMesh *stored) {
    uint32_t first_weight, first_delta;
    STAGE(staged, JointWeight, rig->joint_weight_count, rig->joint_weights, &first_weight);
    STAGE(staged, MorphDelta, rig->morph_delta_count, rig->morph_deltas, &first_delta);
    RigVertex *vertices = STAGE(staged, RigVertex, set->vertex_count, NULL, &stored->first_rig_vertex);
    for (uint32_t i = 0; i < set->vertex_count; i++) {
        vertices[i] = rig->vertices[set->vertices[i]];
        vertices[i].first_joint_weight += first_weight;
        vertices[i].first_morph_delta += first_delta;
    }
}

static StoredMesh upload(Geometry *geometry, const SceneMesh *source) {
    Staged staged = {.block = geometry_take(geometry, words_needed(source->mesh, source->clusters))};
    staged.words = NEW_ARRAY(uint32_t, staged.block.words.count);
    StoredMesh stored = {.serial = source->serial, .words = staged.block.words};
    stage_clusters(&staged, source->mesh, source->clusters, &stored);
    stage_hierarchy(&staged, source->mesh, source->clusters, &stored);
    if (source->mesh->rig)
        stage_rig(&staged, source->mesh->rig, source->clusters, &stored);
    gpu_write(geometry->gpu, gpu_place(&geometry->buffer, stored.words.first * sizeof(uint32_t)), staged.words,
              staged.block.used * sizeof(uint32_t));
    free(staged.words);
    return stored;
}

void geometry_update(Geometry *geometry, const Scene *scene) {
    while (arrlenu(geometry->meshes) < arrlenu(scene->meshes))
        arrput(geometry->meshes, (StoredMesh){0});
    geometry->has_masks = false;
    for (size_t i = 0; i < arrlenu(scene->meshes); i++) {
        StoredMesh *stored = &geometry->meshes[i];
        if (stored->serial != scene->meshes[i].serial) {
            ranges_give_back(&geometry->space, stored->words);
            *stored = scene->meshes[i].serial ? upload(geometry, &scene->meshes[i]) : (StoredMesh){0};
        }
        geometry->has_masks |= stored->masked;
    }
}
