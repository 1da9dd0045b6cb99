#include "assets/clusters.h"

#include "assets/lod/cache.h"
#include "assets/lod/patch.h"
#include "base/memory.h"
#include "lod_sources.h"

// Smaller meshes build in a few milliseconds, and a scene of thousands would litter the cache.
enum { FEWEST_CACHED_TRIANGLES = 128 };

static void absorb(XXH128_hash_t *hash, const void *data, size_t size) {
    XXH128_hash_t pair[2] = {*hash, XXH3_128bits(data, data ? size : 0)};
    *hash = XXH3_128bits(pair, sizeof pair);
}

// Of all that the graph depends on, and the masks.
static XXH128_hash_t hash_content(const WeldedMesh *welded) {
    const Mesh *mesh = welded->mesh;
    XXH128_hash_t hash = {0};
    absorb(&hash, mesh->positions, mesh->vertex_count * sizeof(vec3));
    absorb(&hash, mesh->uvs, mesh->vertex_count * sizeof(vec2));
    if (mesh->alphas)
        absorb(&hash, mesh->alphas, mesh->vertex_count * sizeof(float));
    absorb(&hash, mesh->indices, mesh->triangle_count * sizeof(uint32_t[3]));
    absorb(&hash, mesh->triangle_materials, mesh->triangle_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < mesh->material_count; i++) {
        const Material *m = &mesh->materials[i];
        uint32_t fields[] = {m->two_sided | m->glass << 1, m->mask_width, m->mask_height, m->wrap_u, m->wrap_v};
        absorb(&hash, fields, sizeof fields);
        absorb(&hash, m->mask_bits, material_mask_words(m) * sizeof(uint32_t));
    }
    absorb(&hash, welded->sites, mesh->vertex_count * sizeof(uint32_t));
    for (uint32_t i = 0; i < welded->pose_count; i++)
        absorb(&hash, welded->poses[i], mesh->vertex_count * sizeof(vec3));
    return hash;
}

ClusterSet *clusters_build(const Mesh *mesh) {
    if (mesh->triangle_count == 0)
        return NEW(ClusterSet);
    WeldedMesh welded = weld_mesh(mesh);
    XXH128_hash_t content = hash_content(&welded);
    // With the builder's own source in the key, no entry outlives the code that made it.
    XXH128_hash_t key = content;
    absorb(&key, LOD_SOURCES_HASH, sizeof LOD_SOURCES_HASH);
    bool cached = mesh->triangle_count >= FEWEST_CACHED_TRIANGLES;
    ClusterSet *set = cached ? cache_read(key, mesh) : NULL;
    if (!set) {
        set = build_lod_graph(welded);
        if (cached)
            cache_write(key, set);
    }
    set->hash = hash_cluster_set(set, content.low64);
    welded_mesh_free(&welded);
    return set;
}

void clusters_free(ClusterSet *set) {
    if (!set)
        return;
    free(set->clusters);
    free(set->nodes);
    free(set->vertices);
    free(set->positions);
    free(set->triangles);
    free(set);
}
