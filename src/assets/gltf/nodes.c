// The node tree, and the default scene's nodes with what they carry.
#include "assets/gltf/model.h"
#include "base/memory.h"

// Far past any scene, yet products of a few such numbers stay finite.
#define MAX_TRANSFORM_VALUE 1e30

Affine affine_from_columns(const double matrix[16]) {
    const double *m = matrix;
    return (Affine){{{m[0], m[1], m[2]}, {m[4], m[5], m[6]}, {m[8], m[9], m[10]}}, {m[12], m[13], m[14]}};
}

void check_transform(Model *model, const Affine *m) {
    double sum = vec3_length(m->axis[0]) + vec3_length(m->axis[1]) + vec3_length(m->axis[2]) + vec3_length(m->origin);
    if (!(sum <= MAX_TRANSFORM_VALUE))
        model_fail(model, "its transform is not finite, or past the limit of %g", MAX_TRANSFORM_VALUE);
}

static MotionNode read_transform(Model *model, const cJSON *json) {
    double t[3] = {0, 0, 0};
    double r[4] = {0, 0, 0, 1};
    double s[3] = {1, 1, 1};
    double matrix[16];
    field_numbers(model, json, "translation", t, 3);
    field_numbers(model, json, "rotation", r, 4);
    field_numbers(model, json, "scale", s, 3);
    NodePose rest = {{t[0], t[1], t[2]}, quat_normalize((Quat){r[0], r[1], r[2], r[3]}), {s[0], s[1], s[2]}};
    Affine local = field_numbers(model, json, "matrix", matrix, 16)
                       ? affine_from_columns(matrix)
                       : affine_from_parts(rest.translation, rest.rotation, rest.scale);
    return (MotionNode){.parent = NONE, .local = local, .rest = rest};
}

static bool link_children(Model *model, uint32_t parent) {
    for (const cJSON *item = field_array(model, model->tables[NODES][parent], "children"); item; item = item->next) {
        uint32_t child = item_index(model, item, NODES);
        if (child == NONE)
            break;
        if (model->motion->nodes[child].parent != NONE)
            model_fail(model, "its child nodes[%u] already has a parent", child);
        model->motion->nodes[child].parent = parent;
    }
    return model_check(model, NODES, parent);
}

// Parents first. Depths count from 1, so that 0 means not yet placed.
static bool place_node(Model *model, uint32_t index) {
    const MotionNode *nodes = model->motion->nodes;
    uint32_t path[MAX_NODE_DEPTH];
    uint32_t length = 0;
    for (uint32_t at = index; at != NONE && !model->file_nodes[at].depth; at = nodes[at].parent) {
        if (length == MAX_NODE_DEPTH)
            return model_fail(model, "its parents form a cycle, or nest deeper than the limit of %u", MAX_NODE_DEPTH);
        path[length++] = at;
    }
    while (length--) {
        const MotionNode *node = &nodes[path[length]];
        FileNode root = {.world = AFFINE_IDENTITY};
        const FileNode *parent = node->parent == NONE ? &root : &model->file_nodes[node->parent];
        FileNode *placed = &model->file_nodes[path[length]];
        placed->depth = parent->depth + 1;
        placed->world = affine_multiply(&parent->world, &node->local);
        check_transform(model, &placed->world);
        if (placed->depth > MAX_NODE_DEPTH)
            return model_fail(model, "nodes nest deeper than the limit of %u", MAX_NODE_DEPTH);
    }
    return true;
}

bool load_nodes(Model *model) {
    uint32_t count = model_count(model, NODES);
    for (uint32_t i = 0; i < count; i++) {
        const cJSON *json = model->tables[NODES][i];
        MotionNode node = read_transform(model, json);
        arrput(model->motion->nodes, node);
        model->file_nodes[i].mesh = field_index(model, json, "mesh", MESHES);
        model->file_nodes[i].skin = field_index(model, json, "skin", SKINS);
        if (!model_check(model, NODES, i))
            return false;
    }
    for (uint32_t i = 0; i < count; i++)
        if (!link_children(model, i))
            return false;
    for (uint32_t i = 0; i < count; i++) {
        place_node(model, i);
        if (!model_check(model, NODES, i))
            return false;
    }
    return true;
}

static const GltfCamera *read_camera(Model *model, const cJSON *json) {
    static const char *const types[] = {"perspective", "orthographic", NULL};
    if (!json)
        return NULL;
    GltfCamera *camera = model_keep(model, NEW(GltfCamera));
    camera->orthographic = field_choice(model, json, "type", types) == 1;
    const cJSON *lens = field(json, types[camera->orthographic]);
    camera->znear = fmax(field_number(model, lens, "znear", 0), 0);
    if (camera->orthographic) {
        double xmag = fabs(field_number(model, lens, "xmag", 0));
        double ymag = fabs(field_number(model, lens, "ymag", 0));
        camera->xmag = xmag > 0 ? xmag : ymag;
        camera->ymag = ymag > 0 ? ymag : xmag;
        if (camera->xmag == 0 && !model->failed) { // exporters have written these
            warning("%s: an orthographic camera with neither \"xmag\" nor \"ymag\" is left out", model->path);
            return NULL;
        }
    } else {
        camera->yfov = field_number(model, lens, "yfov", 0);
        camera->aspect_ratio = fmax(field_number(model, lens, "aspectRatio", 0), 0);
        if (camera->yfov <= 0 || camera->yfov >= PI)
            model_fail(model, "its camera's \"yfov\" is %g, and must lie between 0 and pi", camera->yfov);
    }
    return camera;
}

static Affine copy_transform(const Accessor parts[3], uint32_t copy) {
    const Accessor *r = &parts[1];
    Quat rotation = r->data ? (Quat){accessor_number(r, copy, 0), accessor_number(r, copy, 1),
                                     accessor_number(r, copy, 2), accessor_number(r, copy, 3)}
                            : (Quat){0};
    return affine_from_parts(parts[0].data ? accessor_vec3(&parts[0], copy) : (Vec3){0}, quat_normalize(rotation),
                             parts[2].data ? accessor_vec3(&parts[2], copy) : (Vec3){1, 1, 1});
}

static void read_copies(Model *model, const cJSON *attributes, uint32_t room, GltfNode *node) {
    static const char *const names[] = {"TRANSLATION", "ROTATION", "SCALE"};
    Accessor parts[3] = {0};
    uint32_t count = NONE;
    for (int i = 0; i < 3; i++) {
        uint32_t index = field_index(model, attributes, names[i], ACCESSORS);
        if (index == NONE || !load_accessor(model, index, i == 1 ? 4 : 3, &parts[i]))
            continue;
        if (count != NONE && count != parts[i].count)
            model_fail(model, "its instancing attributes differ in length");
        count = parts[i].count;
    }
    if (count == NONE || model->failed)
        return;
    node->instance_count = count;
    Affine *copies = count <= room ? model_allocate(model, count, sizeof(Affine)) : NULL;
    for (uint32_t i = 0; copies && i < count; i++) {
        copies[i] = copy_transform(parts, i);
        check_transform(model, &copies[i]);
    }
    node->copies = copies;
}

typedef struct {
    Model *model;
    bool *visited;
    uint32_t instance_count;
    uint64_t triangle_count;
    struct {
        uint64_t key;
        uint32_t value;
    } * chains; // stb_ds map, from lod_chain_key() to a mesh that nodes may share
} Walk;

static bool has_own_weights(const Model *model, uint32_t index) {
    const Track *tracks = model->motion->nodes[index].tracks;
    for (size_t i = 0; i < arrlenu(tracks); i++)
        if (tracks[i].kind == TRACK_WEIGHTS)
            return true;
    return field(model->tables[NODES][index], "weights") != NULL;
}

// Nodes share a mesh unless something of the node's own, or of a LOD's, goes into its vertices.
static bool is_shareable(const Model *model, uint32_t index) {
    for (uint32_t lod = 0; lod <= arrlenu(model->file_nodes[index].lods); lod++) {
        uint32_t node = node_at_lod(model, index, lod).node;
        if (node != NONE && (model->file_nodes[node].skin != NONE || has_own_weights(model, node)))
            return false;
    }
    return true;
}

// For the node that is being visited.
static uint32_t add_mesh(Walk *walk, uint32_t index, uint32_t lod) {
    Model *model = walk->model;
    uint32_t node = node_at_lod(model, index, lod).node;
    if (node == NONE)
        return NONE;
    walk->triangle_count += model->meshes[model->file_nodes[node].mesh].triangle_count;
    if (walk->triangle_count > MAX_GLTF_TRIANGLES)
        model_fail(model, "the scene's meshes, each counted once, pass the limit of %u triangles", MAX_GLTF_TRIANGLES);
    arrput(model->mesh_sources, ((MeshSource){(uint32_t)arrlenu(model->nodes), lod, NULL}));
    return (uint32_t)arrlenu(model->mesh_sources) - 1;
}

static uint32_t assign_mesh(Walk *walk, uint32_t index) {
    Model *model = walk->model;
    bool shareable = is_shareable(model, index);
    uint64_t key = lod_chain_key(model, index);
    if (shareable && hmgeti(walk->chains, key) >= 0)
        return hmget(walk->chains, key);
    uint32_t mesh = add_mesh(walk, index, 0);
    const FileLod *lods = model->file_nodes[index].lods;
    for (uint32_t i = 0; i < arrlenu(lods); i++) {
        GltfLod lod = {add_mesh(walk, index, i + 1), lods[i].screen_size};
        arrput(model->mesh_sources[mesh].lods, lod);
    }
    if (shareable)
        hmput(walk->chains, key, mesh);
    return mesh;
}

static void attach_mesh(Walk *walk, uint32_t index, GltfNode *node) {
    Model *model = walk->model;
    const FileNode *source = &model->file_nodes[index];
    if (source->mesh == NONE || model->meshes[source->mesh].triangle_count == 0)
        return;
    uint32_t room = MAX_GLTF_INSTANCES - walk->instance_count;
    node->instance_count = 1;
    node->skinned = source->skin != NONE;
    if (!node->skinned)
        read_copies(model, field(extension(model->tables[NODES][index], "EXT_mesh_gpu_instancing"), "attributes"), room,
                    node);
    if (node->instance_count > room)
        model_fail(model, "the scene has more than the limit of %u instances", MAX_GLTF_INSTANCES);
    walk->instance_count += node->instance_count;
    node->mesh = node->instance_count ? assign_mesh(walk, index) : NONE;
}

// NOLINTNEXTLINE(misc-no-recursion): load_nodes() has bounded the depth.
static void visit(Walk *walk, uint32_t index, uint32_t parent, bool may_show) {
    Model *model = walk->model;
    if (model->failed || walk->visited[index])
        return;
    walk->visited[index] = true;
    const cJSON *json = model->tables[NODES][index];
    GltfNode node = {.parent = parent, .world = model->file_nodes[index].world, .mesh = NONE};
    node.switches.visible = !cJSON_IsFalse(field(extension(json, "KHR_node_visibility"), "visible"));
    node.switches.shown = node.switches.visible && (parent == NONE || model->nodes[parent].switches.shown);
    node.extras = field(json, "extras");
    node.camera = read_camera(model, field_target(model, json, "camera", CAMERAS));
    may_show &= node.switches.visible || visibility_is_animated(model, index);
    if (may_show) {
        attach_light(model, index, &node);
        read_lods(model, index);
        attach_mesh(walk, index, &node);
    }
    if (!model_check(model, NODES, index))
        return;
    uint32_t own = (uint32_t)arrlenu(model->nodes);
    arrput(model->nodes, node);
    arrput(model->node_sources, index);
    for (const cJSON *item = field_array(model, json, "children"); item; item = item->next)
        visit(walk, item_index(model, item, NODES), own, may_show);
}

static void visit_roots(Walk *walk, const cJSON *scene) {
    Model *model = walk->model;
    for (const cJSON *item = field_array(model, scene, "nodes"); item && !model->failed; item = item->next) {
        uint32_t root = item_index(model, item, NODES);
        if (root != NONE && model->motion->nodes[root].parent != NONE && !walk->visited[root])
            model_fail(model, "the scene lists nodes[%u], which is not a root", root);
        visit(walk, root, NONE, true);
    }
}

// A file that names no default scene shows its first, and one without scenes shows all of its nodes but the LODs.
bool load_scene(Model *model) {
    const cJSON *scene = field_target(model, model->json, "scene", SCENES);
    Walk walk = {.model = model, .visited = NEW_ARRAY(bool, model_count(model, NODES))};
    if (model_count(model, SCENES) > 0)
        visit_roots(&walk, scene ? scene : model->tables[SCENES][0]);
    else
        mark_lod_nodes(model, walk.visited);
    for (uint32_t i = 0; model_count(model, SCENES) == 0 && i < model_count(model, NODES); i++)
        if (model->motion->nodes[i].parent == NONE)
            visit(&walk, i, NONE, true);
    name_nodes(model);
    free(walk.visited);
    hmfree(walk.chains);
    return !model->failed;
}
