#include "run/trace_names.h"

#include "base/memory.h"
#include "import/node_fields.h"

// NULL if the list is full. Valid until the next call.
static Name *add_name(TraceNames *names, NameKind kind, const char *text) {
    if (!names->of[kind])
        sh_new_arena(names->of[kind]);
    if (shgeti(names->of[kind], text) < 0) {
        names->is_cut_short |= shlenu(names->of[kind]) == MAX_LISTED_NAMES;
        if (shlenu(names->of[kind]) == MAX_LISTED_NAMES)
            return NULL;
        shputs(names->of[kind], (Name){.key = (char *)text});
    }
    return shgetp(names->of[kind], text);
}

static ptrdiff_t join_group(TraceNames *names, const char *group, uint64_t instances) {
    Name *name = add_name(names, NAMES_GROUPS, group);
    if (!name)
        return -1;
    name->alive += instances;
    name->most_alive = MAX(name->most_alive, name->alive);
    return name - names->of[NAMES_GROUPS];
}

static void add_clip(TraceNames *names, const char *clip, double seconds) {
    Name *name = add_name(names, NAMES_CLIPS, clip);
    if (name)
        name->seconds = MAX(name->seconds, seconds);
}

static bool may_change_group(const Instance *instance) {
    return instance->changes & ~(uint32_t)(CHANGE_TRANSFORM | CHANGE_RESENT);
}

// All leave before any join, so that no count passes what a frame has.
static void follow_groups(TraceNames *names, const Scene *scene) {
    while (arrlenu(names->groups) < arrlenu(scene->instances))
        arrput(names->groups, -1);
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        ptrdiff_t group = names->groups[scene->changed[i]];
        if (group >= 0 && may_change_group(&scene->instances[scene->changed[i]]))
            names->of[NAMES_GROUPS][group].alive--;
    }
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        const Instance *instance = &scene->instances[scene->changed[i]];
        if (may_change_group(instance))
            names->groups[scene->changed[i]] = instance->alive ? join_group(names, instance->group, 1) : -1;
    }
}

static void add_new_clips(TraceNames *names, const Scene *scene) {
    uint64_t known = names->newest_mesh;
    for (const SceneMesh *entry = scene->meshes; entry < arrend(scene->meshes); entry++) {
        const Rig *rig = entry->serial > known ? entry->mesh->rig : NULL;
        for (uint32_t clip = 0; rig && clip < rig->clip_count; clip++)
            add_clip(names, rig->clips[clip].name, rig->clips[clip].duration);
        names->newest_mesh = MAX(names->newest_mesh, entry->serial);
    }
}

void trace_names_add_frame(TraceNames *names, const Scene *scene) {
    follow_groups(names, scene);
    if (scene->meshes_changed)
        add_new_clips(names, scene);
    for (size_t i = 0; scene->lights_changed && i < arrlenu(scene->lights); i++) {
        const Light *light = &scene->lights[i];
        add_name(names, NAMES_LIGHTS, light->id);
        if (light->group != light->id)
            add_name(names, NAMES_LIGHT_GROUPS, light->group);
    }
}

void trace_names_add_scene(void *names, const char *id, const Gltf *gltf) {
    for (const GltfNode *node = gltf->nodes; node < arrend(gltf->nodes); node++) {
        char *member = node->camera && id ? gltf_member_id(id, node, MEMBER_CAMERA, 0) : NULL;
        if (node->camera)
            add_name(names, NAMES_CAMERAS, member ? member : node->name);
        free(member);
    }
    for (uint32_t i = 0; i < gltf->animation_count; i++)
        add_clip(names, gltf->animations[i].name, gltf->animations[i].duration);
}

void trace_names_add_model(TraceNames *names, const Gltf *gltf) {
    trace_names_add_scene(names, NULL, gltf);
    NodeFields *fields = node_fields_create(gltf, "", TARGET_INSTANCES);
    node_fields_read_extras(fields);
    for (uint32_t index = 0; index < gltf->node_count; index++) {
        const GltfNode *node = &gltf->nodes[index];
        const FieldValue *group = node->instance_count > 0 ? node_field(fields, index, FIELD_GROUP) : NULL;
        if (node->instance_count > 0)
            join_group(names, group && group->text ? group->text : gltf_mesh_name(gltf, node->mesh),
                       node->instance_count);
        if (!gltf_light_may_shine(gltf, index, (GltfPlaying){0, gltf->animation_count}))
            continue;
        add_name(names, NAMES_LIGHTS, node->name);
        if (node->light->fields.group)
            add_name(names, NAMES_LIGHT_GROUPS, node->light->fields.group);
    }
    node_fields_free(fields);
}

void trace_names_free(TraceNames *names) {
    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        shfree(names->of[kind]);
    arrfree(names->groups);
}
