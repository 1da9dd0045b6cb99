// The names by which a trace knows a scene's nodes and what they carry.
#include "assets/gltf/model.h"
#include "base/memory.h"

#include <string.h>

typedef struct {
    char *key;
    const GltfNode *value;
} NodeByName;

char *gltf_member_id(const char *scene, const GltfNode *node, GltfMemberKind kind, uint32_t copy) {
    if (copy > 0)
        return format_text("%s/%s/%u", scene, node->name, copy);
    if (kind == MEMBER_LIGHT && node->instance_count > 0)
        return format_text("%s/%s/light", scene, node->name);
    if (kind == MEMBER_CAMERA && (node->instance_count > 0 || node->light))
        return format_text("%s/%s/camera", scene, node->name);
    return format_text("%s/%s", scene, node->name);
}

static bool is_member_name(const GltfNode *node, GltfMemberKind kind, uint32_t copy, const char *name) {
    char *id = gltf_member_id("", node, kind, copy);
    bool same = strcmp(id + 1, name) == 0;
    free(id);
    return same;
}

static bool has_members(const GltfNode *node) {
    return node->instance_count > 0 || node->light || node->camera;
}

// As with "door/light", when a node "door" has a mesh and a light.
static bool belongs_to_another(NodeByName *nodes, const char *name) {
    const char *slash = strrchr(name, '/');
    if (!slash)
        return false;
    char *prefix = format_text("%.*s", (int)(slash - name), name);
    const GltfNode *owner = shget(nodes, prefix);
    free(prefix);
    unsigned long copy = strtoul(slash + 1, NULL, 10);
    return owner && ((owner->light && is_member_name(owner, MEMBER_LIGHT, 0, name)) ||
                     (owner->camera && is_member_name(owner, MEMBER_CAMERA, 0, name)) ||
                     (copy < owner->instance_count && is_member_name(owner, MEMBER_INSTANCE, (uint32_t)copy, name)));
}

// A new name gives new member names, so this repeats. It ends, since no member's suffix has a "#".
static void avoid_member_names(Model *model, NameSet **taken) {
    NodeByName *nodes = NULL;
    for (size_t i = 0; i < arrlenu(model->nodes); i++)
        shput(nodes, model->nodes[i].name, &model->nodes[i]);
    for (bool renamed = true; renamed && model_spend(model, (double)arrlenu(model->nodes));) {
        renamed = false;
        for (size_t i = 0; i < arrlenu(model->nodes); i++) {
            GltfNode *node = &model->nodes[i];
            if (!has_members(node) || !belongs_to_another(nodes, node->name))
                continue;
            (void)shdel(nodes, node->name);
            node->name = model_unique_name(model, taken, node->name, "node", model->node_sources[i]);
            shput(nodes, node->name, node);
            renamed = true;
        }
    }
    shfree(nodes);
}

// Of nodes with one name, a shown one keeps it: hiding a stand-in gives its name to the real thing.
void name_nodes(Model *model) {
    NameSet *taken = NULL;
    for (int shown = 1; shown >= 0; shown--) {
        for (size_t i = 0; i < arrlenu(model->nodes); i++) {
            uint32_t source = model->node_sources[i];
            const char *wanted = cJSON_GetStringValue(field(model->tables[NODES][source], "name"));
            if (model->nodes[i].switches.shown == shown)
                model->nodes[i].name = model_unique_name(model, &taken, wanted, "node", source);
        }
    }
    avoid_member_names(model, &taken);
    shfree(taken);
}
