// MSFT_lod: other nodes stand in for a node and its subtree. Their meshes are paired with its own in the tree's order.
#include "assets/gltf/model.h"
#include "base/memory.h"

#include <xxhash.h>

// Without MSFT_screencoverage: the first LOD's screen size, and each one's share of the one before.
#define DEFAULT_SIZE_SHARE 0.5
// Placements that agree in steps of this are taken for the same.
#define PLACEMENT_STEP 0x1p-16

// A node with triangles, and its transform up to and with that of the subtree's root.
typedef struct {
    uint32_t node;
    Affine transform;
} Holder;

static const cJSON *lod_ids(Model *model, uint32_t index) {
    return field_array(model, extension(model->tables[NODES][index], "MSFT_lod"), "ids");
}

// Appends to an stb_ds array. Nodes with LODs of their own are left to those.
// NOLINTNEXTLINE(misc-no-recursion): load_nodes() has bounded the depth.
static void find_holders(Model *model, uint32_t index, Affine transform, Holder **holders) {
    uint32_t mesh = model->file_nodes[index].mesh;
    if (mesh != NONE && model->meshes[mesh].triangle_count > 0)
        arrput(*holders, ((Holder){index, transform}));
    const cJSON *item = field_array(model, model->tables[NODES][index], "children");
    for (; item && model_spend(model, 1) && !model->failed; item = item->next) {
        uint32_t child = item_index(model, item, NODES);
        if (!lod_ids(model, child))
            find_holders(model, child, affine_multiply(&transform, &model->motion->nodes[child].local), holders);
    }
}

// A skinned mesh is in the scene's space. `above` is the world transform of the subtrees' parent.
static Affine placement_of(const Model *model, const Holder *own, const Holder *other, const Affine *above) {
    if (model->file_nodes[other->node].skin != NONE)
        return AFFINE_IDENTITY;
    if (model->file_nodes[own->node].skin != NONE)
        return affine_multiply(above, &other->transform);
    if (affine_equal(&own->transform, &other->transform) || affine_determinant(&own->transform) == 0)
        return AFFINE_IDENTITY;
    Affine inverse = affine_inverse(&own->transform);
    return affine_multiply(&inverse, &other->transform);
}

// `root` is the node that stands in for `index`, or NONE for nothing.
static void add_lod(Model *model, uint32_t index, const Holder *owners, uint32_t root, double screen_size) {
    const MotionNode *nodes = model->motion->nodes;
    const Affine identity = AFFINE_IDENTITY;
    const Affine *above = nodes[index].parent == NONE ? &identity : &model->file_nodes[nodes[index].parent].world;
    Holder *others = NULL;
    // One without a transform stands wherever the node does, so that many nodes can name it.
    if (root != NONE)
        find_holders(model, root, nodes[affine_equal(&nodes[root].local, &identity) ? index : root].local, &others);
    if (arrlenu(others) > arrlenu(owners))
        model_warn(model, "nodes[%u], a LOD of nodes[%u], has more meshes than that; the last are left out", root,
                   index);
    for (size_t i = 0; i < arrlenu(owners) && model_reserve(model, sizeof(FileLod)); i++) {
        FileLod lod = {NONE, identity, screen_size};
        if (i < arrlenu(others))
            lod = (FileLod){others[i].node, placement_of(model, &owners[i], &others[i], above), screen_size};
        check_transform(model, &lod.placement);
        arrput(model->file_nodes[owners[i].node].lods, lod);
    }
    arrfree(others);
}

// Each coverage is where its LOD ends, the node's own first. Below the last one nothing is drawn.
void read_lods(Model *model, uint32_t index) {
    const cJSON *id = lod_ids(model, index);
    if (!id)
        return;
    const cJSON *coverages = field(field(model->tables[NODES][index], "extras"), "MSFT_screencoverage");
    const cJSON *coverage = cJSON_IsArray(coverages) ? coverages->child : NULL;
    Holder *owners = NULL;
    find_holders(model, index, model->motion->nodes[index].local, &owners);
    double size = MAX_SCREEN_SIZE;
    for (uint32_t count = 1; id && !model->failed; id = id->next, count++) {
        if (count == MAX_MESH_LODS)
            model_fail(model, "it has more LODs than the limit of %d", MAX_MESH_LODS - 1);
        double given = cJSON_GetNumberValue(coverage);
        size = isnan(given) ? MIN(size, 1) * DEFAULT_SIZE_SHARE : CLAMP(given, 0, size);
        add_lod(model, index, owners, item_index(model, id, NODES), size);
        coverage = coverage ? coverage->next : NULL;
    }
    if (cJSON_GetNumberValue(coverage) > 0)
        add_lod(model, index, owners, NONE, fmin(cJSON_GetNumberValue(coverage), size));
    arrfree(owners);
}

void mark_lod_nodes(Model *model, bool *marks) {
    for (uint32_t index = 0; index < model_count(model, NODES) && !model->failed; index++) {
        for (const cJSON *id = lod_ids(model, index); id; id = id->next) {
            uint32_t other = item_index(model, id, NODES);
            if (other != NONE && other != index)
                marks[other] = true;
        }
        model_check(model, NODES, index);
    }
}

static Vec3 stepped(Vec3 v) {
    // Adding 0 takes the sign off a zero.
    return (Vec3){round(v.x / PLACEMENT_STEP) + 0.0, round(v.y / PLACEMENT_STEP) + 0.0,
                  round(v.z / PLACEMENT_STEP) + 0.0};
}

uint64_t lod_chain_key(const Model *model, uint32_t index) {
    const FileNode *node = &model->file_nodes[index];
    uint64_t key = node->mesh;
    for (const FileLod *lod = node->lods; lod < arrend(node->lods); lod++) {
        const Affine *m = &lod->placement;
        Vec3 facts[] = {{lod->screen_size, lod->node == NONE ? NONE : model->file_nodes[lod->node].mesh, 0},
                        stepped(m->axis[0]),
                        stepped(m->axis[1]),
                        stepped(m->axis[2]),
                        stepped(m->origin)};
        key = XXH3_64bits_withSeed(facts, sizeof facts, key);
    }
    return key;
}

FileLod node_at_lod(const Model *model, uint32_t index, uint32_t lod) {
    const FileLod *lods = model->file_nodes[index].lods;
    return lod > 0 && lods ? lods[MIN(lod, arrlenu(lods)) - 1] : (FileLod){index, AFFINE_IDENTITY, 0};
}
