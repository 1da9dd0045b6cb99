#include "vsm/geometry.h"

#include "base/memory.h"
#include "common/uniforms.h"
#include "vsm/alpha_mask.h"
#include "vsm/lod_chain.h"
#include "vsm/units.h"

#include <string.h>

// A block being filled on the host.
typedef struct {
    Block block;
    uint32_t *words;
} Staged;

Geometry geometry_create(Gpu *gpu, uint32_t stream_count) {
    Geometry geometry = {.gpu = gpu, .stream_count = stream_count};
    // Idle threads read item 0 of any type.
    geometry_take(&geometry, WORDS_OF(GpuMesh));
    return geometry;
}

void geometry_free(Geometry *geometry) {
    for (Stream stream = 0; stream < MAX_STREAMS; stream++)
        gpu_buffer_free(geometry->gpu, &geometry->buffers[stream]);
    ranges_free(&geometry->space);
    for (size_t i = 0; i < arrlenu(geometry->meshes); i++)
        arrfree(geometry->meshes[i].parts);
    arrfree(geometry->meshes);
}

Block geometry_take(Geometry *geometry, uint64_t words) {
    Block block = {.words = ranges_take(&geometry->space, words)};
    if (geometry->space.end > UINT32_MAX / 4 && !gpu_failed(geometry->gpu))
        error_set(&geometry->gpu->failure, STATUS_BAD_INPUT, "the meshes and their poses take more than 4 GiB");
    for (GpuBuffer *buffer = geometry->buffers; buffer < geometry->buffers + geometry->stream_count; buffer++)
        gpu_buffer_reserve(geometry->gpu, buffer, geometry->space.end * sizeof(uint32_t), "meshes");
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

// Without its clusters.
static uint64_t words_of_part(const Mesh *mesh, const ClusterSet *set) {
    uint64_t words = SECTION_WORDS(vec4, set->vertex_count) + SECTION_WORDS(uint, set->triangle_count) +
                     SECTION_WORDS(AlphaMask, mesh->material_count) +
                     SECTION_WORDS(vec4, mesh->uvs ? set->vertex_count : 0);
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

// `clusters` is the host's copy of the part's.
static void stage_clusters(Staged *staged, MeshPart *part, Cluster *clusters, StoredMesh *stored) {
    const Mesh *mesh = part->mesh;
    const ClusterSet *set = &part->set;
    uint32_t first_triangle, first_uv;
    uint32_t first_mask = stage_masks(staged, mesh);
    STAGE(staged, uint, set->triangle_count, set->triangles, &first_triangle);
    vec4 *positions = STAGE(staged, vec4, set->vertex_count, NULL, &part->first_vertex);
    vec4 *uvs = STAGE(staged, vec4, mesh->uvs ? set->vertex_count : 0, NULL, &first_uv);
    for (uint32_t i = 0; i < set->vertex_count; i++) {
        uint32_t vertex = set->vertices[i];
        positions[i] = (vec4){set->positions[i].x, set->positions[i].y, set->positions[i].z, 0};
        if (mesh->uvs)
            uvs[i] = (vec4){mesh->uvs[vertex].x, mesh->uvs[vertex].y, mesh->alphas ? mesh->alphas[vertex] : 1, 0};
    }
    for (uint32_t i = 0; i < set->cluster_count; i++) {
        Cluster *cluster = &clusters[i];
        *cluster = set->clusters[i];
        const Material *material = &mesh->materials[cluster->material];
        cluster->first_uv = first_uv + cluster->first_vertex;
        cluster->first_vertex += part->first_vertex;
        cluster->first_triangle += first_triangle;
        cluster->material = (first_mask + cluster->material) << MATERIAL_MASK_SHIFT |
                            flag_if(material->two_sided, MATERIAL_TWO_SIDED) |
                            flag_if(material->mask_bits, MATERIAL_MASKED) | flag_if(material->glass, MATERIAL_GLASS);
        stored->masked |= material->mask_bits != NULL;
        stored->has_other_than_plain_masks |= material->mask_bits && !alpha_mask_is_plain(material);
    }
}

// Returns the first node's index.
static uint32_t stage_nodes(Staged *staged, const ClusterNode *source, size_t count, uint32_t first_cluster) {
    uint32_t first_node;
    ClusterNode *nodes = STAGE(staged, ClusterNode, count, source, &first_node);
    for (size_t i = 0; i < count; i++)
        nodes[i].first_cluster += first_cluster;
    return first_node;
}

static void stage_hierarchy(Staged *staged, const LodChain *chain, StoredMesh *stored) {
    const Mesh *mesh = stored->parts->mesh;
    const ClusterSet *set = &stored->parts->set;
    uint32_t first_node = stage_nodes(staged, set->nodes, set->node_count, stored->parts->first_cluster);
    uint32_t first_lod_node = stage_nodes(staged, chain->nodes, arrlenu(chain->nodes), stored->parts->first_cluster);

    // All of a flat mesh moves in the wind.
    double height = mesh->bounds.max.y - mesh->bounds.min.y;
    bool flat = !(height > 1e-6);
    GpuMesh *header = STAGE(staged, GpuMesh, 1 + arrlenu(chain->headers), NULL, &stored->index);
    *header = (GpuMesh){.lod_center = set->lod_center,
                        .lod_radius = set->lod_radius,
                        .level_count = set->level_count,
                        .triangle_count = mesh->triangle_count - mesh->glass_triangle_count,
                        .bend_scale = flat ? 0 : (float)(1 / height),
                        .bend_offset = flat ? 1 : device_float(-mesh->bounds.min.y / height),
                        .radius = device_float(chain->radius),
                        .lod_count = (uint32_t)arrlenu(chain->headers)};
    for (uint32_t i = 0; i < set->level_count; i++) {
        header->levels[i] = set->levels[i];
        header->levels[i].first_node += first_node;
    }
    for (uint32_t i = 0; i < header->lod_count; i++) {
        GpuMesh *lod = &header[1 + i];
        *lod = chain->headers[i];
        lod->levels[0].first_node += first_lod_node;
        lod->bend_scale = header->bend_scale;
        lod->bend_offset = header->bend_offset;
        lod->radius = header->radius;
    }
}

static void stage_rig(Staged *staged, MeshPart *part) {
    const Rig *rig = part->mesh->rig;
    const ClusterSet *set = &part->set;
    uint32_t first_weight, first_delta;
    STAGE(staged, JointWeight, rig->joint_weight_count, rig->joint_weights, &first_weight);
    STAGE(staged, MorphDelta, rig->morph_delta_count, rig->morph_deltas, &first_delta);
    RigVertex *vertices = STAGE(staged, RigVertex, set->vertex_count, NULL, &part->first_rig_vertex);
    for (uint32_t i = 0; i < set->vertex_count; i++) {
        vertices[i] = rig->vertices[set->vertices[i]];
        vertices[i].first_joint_weight += first_weight;
        vertices[i].first_morph_delta += first_delta;
    }
}

static uint64_t words_needed(const StoredMesh *stored, const LodChain *chain) {
    uint64_t words =
        SECTION_WORDS(GpuMesh, 1 + arrlenu(chain->headers)) + SECTION_WORDS(Cluster, stored->cluster_count) +
        SECTION_WORDS(ClusterNode, stored->parts->set.node_count) + SECTION_WORDS(ClusterNode, arrlenu(chain->nodes));
    for (size_t i = 0; i < arrlenu(stored->parts); i++)
        words += words_of_part(stored->parts[i].mesh, &stored->parts[i].set);
    return words;
}

static void stage_parts(Staged *staged, StoredMesh *stored) {
    uint32_t first_cluster;
    Cluster *clusters = STAGE(staged, Cluster, stored->cluster_count, NULL, &first_cluster);
    for (MeshPart *part = stored->parts; part < arrend(stored->parts); part++) {
        stage_clusters(staged, part, clusters + part->first_cluster, stored);
        part->first_cluster += first_cluster;
        if (part->mesh->rig)
            stage_rig(staged, part);
    }
}

static StoredMesh upload(Geometry *geometry, const Scene *scene, const SceneMesh *source) {
    StoredMesh stored = {.serial = source->serial};
    LodChain chain = lod_chain_gather(scene, source, &stored);
    Staged staged = {.block = geometry_take(geometry, words_needed(&stored, &chain))};
    staged.words = NEW_ARRAY(uint32_t, staged.block.words.count);
    stored.words = staged.block.words;
    stage_parts(&staged, &stored);
    stage_hierarchy(&staged, &chain, &stored);
    lod_chain_free(&chain);
    for (Stream stream = 0; stream < geometry->stream_count; stream++)
        gpu_write(geometry->gpu, gpu_place(&geometry->buffers[stream], stored.words.first * sizeof(uint32_t)),
                  staged.words, staged.block.used * sizeof(uint32_t));
    free(staged.words);
    return stored;
}

void geometry_update(Geometry *geometry, const Scene *scene) {
    while (arrlenu(geometry->meshes) < arrlenu(scene->meshes))
        arrput(geometry->meshes, (StoredMesh){0});
    bool masked = false, plain = true;
    for (size_t i = 0; i < arrlenu(scene->meshes); i++) {
        StoredMesh *stored = &geometry->meshes[i];
        if (stored->serial != scene->meshes[i].serial) {
            ranges_give_back(&geometry->space, stored->words);
            arrfree(stored->parts);
            *stored = scene->meshes[i].serial ? upload(geometry, scene, &scene->meshes[i]) : (StoredMesh){0};
        }
        masked |= stored->masked;
        plain &= !stored->has_other_than_plain_masks;
    }
    geometry->mask_rules = flag_if(masked, RULE_ALPHA_MASKS | flag_if(plain, RULE_PLAIN_MASKS));
}
