#include "vsm/lod_chain.h"

#include "assets/auto_lods.h"
#include "assets/floats.h"
#include "base/memory.h"
#include "vsm/units.h"

// It comes first in each of the set's arrays.
static ClusterSet finest_level(ClusterSet set) {
    if (set.level_count == 0)
        return set;
    set.level_count = 1;
    set.node_count = set.levels[0].node_count;
    set.cluster_count = set.nodes[set.node_count - 1].first_cluster + set.nodes[set.node_count - 1].cluster_count;
    const Cluster *last = &set.clusters[set.cluster_count - 1];
    set.vertex_count = last->first_vertex + last->vertex_count;
    set.triangle_count = last->first_triangle + last->triangle_count;
    return set;
}

static double bounding_radius(const SceneMesh *source) {
    ClusterSet full = finest_level(*source->clusters);
    Vec3 center = box_center(source->mesh->bounds);
    double square = 0;
    for (uint32_t i = 0; i < full.vertex_count; i++) {
        Vec3 away = vec3_sub(widen3(full.positions[i]), center);
        square = MAX(square, vec3_dot(away, away));
    }
    return sqrt(square);
}

static void begin_lod(LodChain *chain, double screen_size) {
    arrput(chain->headers, ((GpuMesh){.squared_screen_size = device_float(screen_size * screen_size),
                                      .levels[0].first_node = (uint32_t)arrlenu(chain->nodes)}));
}

// Adds one of the part's clusters to the latest LOD. With `follows`, the cluster before it in its node is there too.
static void add_to_lod(LodChain *chain, const MeshPart *part, ClusterNode node, uint32_t cluster, bool follows) {
    GpuMesh *header = &arrlast(chain->headers);
    if (!follows) {
        node.first_cluster = part->first_cluster + cluster;
        node.cluster_count = 0;
        arrput(chain->nodes, node);
        header->levels[0].node_count++;
        header->level_count = 1;
    }
    arrlast(chain->nodes).cluster_count++;
    if (!part->mesh->materials[part->set.clusters[cluster].material].glass)
        header->triangle_count += part->set.clusters[cluster].triangle_count;
}

// Adds the clusters that `cut` holds. Its error of 0 is the finest level.
static void add_cut(LodChain *chain, const MeshPart *part, AutoLod cut) {
    for (const ClusterNode *node = part->set.nodes; node < part->set.nodes + part->set.node_count; node++) {
        bool follows = false;
        for (uint32_t i = node->first_cluster; i < node->first_cluster + node->cluster_count; i++) {
            bool held = auto_lod_holds(cut, &part->set.clusters[i]);
            if (held)
                add_to_lod(chain, part, *node, i, follows);
            follows = held;
        }
    }
}

// The part's `first_cluster` counts from the mesh's first until it is staged.
static void add_part(StoredMesh *stored, const Mesh *mesh, ClusterSet set) {
    arrput(stored->parts, ((MeshPart){mesh, set, .first_cluster = stored->cluster_count}));
    stored->cluster_count += set.cluster_count;
}

LodChain lod_chain_gather(const Scene *scene, const SceneMesh *source, StoredMesh *stored) {
    LodChain chain = {.radius = bounding_radius(source)};
    add_part(stored, source->mesh, *source->clusters);
    for (size_t i = 0; i < arrlenu(source->lods); i++) {
        MeshLod lod = source->lods[i];
        begin_lod(&chain, lod.screen_size);
        if (lod.mesh == NONE)
            continue;
        add_part(stored, scene->meshes[lod.mesh].mesh, finest_level(*scene->meshes[lod.mesh].clusters));
        add_cut(&chain, &arrlast(stored->parts), (AutoLod){0});
    }
    AutoLod cuts[MAX_AUTO_LODS];
    uint32_t cut_count = arrlenu(source->lods) ? 0 : auto_lods_choose(source->clusters, chain.radius, cuts);
    for (uint32_t i = 0; i < cut_count; i++) {
        begin_lod(&chain, cuts[i].screen_size);
        add_cut(&chain, stored->parts, cuts[i]);
    }
    stored->has_own_lods = arrlenu(source->lods) > 0;
    stored->has_auto_lods = cut_count > 0;
    return chain;
}

void lod_chain_free(LodChain *chain) {
    arrfree(chain->headers);
    arrfree(chain->nodes);
}
