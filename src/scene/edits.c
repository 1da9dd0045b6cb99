#include "scene/edits.h"

#include "base/memory.h"
#include "base/text.h"
#include "import/rotation.h"

#include <string.h>

#define ADDED_SUN "added sun"

// An instance or a light. It keeps the rules that it has matched for as long as it lives, whatever its later groups.
typedef struct {
    uint64_t serial; // of the last that had the handle
    uint32_t *rules; // stb_ds
    bool has_group;
    WindFields wind; // the trace's own, since an event replaces all of `wpo`
} Subject;

struct Edits {
    WhatIfs *what_ifs;
    Subject *subjects[TARGET_COUNT]; // stb_ds, by handle
    Event event;
    WindFields wind;
    char *sun; // the id of the first directional light
    bool started;
    double start_time;
    PathSampler sampler;
};

Edits *edits_create(WhatIfs *what_ifs) {
    if (!what_ifs_change_anything(what_ifs))
        return NULL;
    Edits *edits = NEW(Edits);
    edits->what_ifs = what_ifs;
    return edits;
}

void edits_free(Edits *edits) {
    if (!edits)
        return;
    for (FieldTarget target = 0; target < TARGET_COUNT; target++) {
        for (size_t i = 0; i < arrlenu(edits->subjects[target]); i++)
            arrfree(edits->subjects[target][i].rules);
        arrfree(edits->subjects[target]);
    }
    free(edits->sun);
    free(edits);
}

// What a scene brings also goes by the scene's id, and by its name in the file: "town/door/2" by "town" and "door".
static void match(const SceneState *state, FieldTarget target, const char *name, Subject *subject) {
    FieldRules *rules = &state->edits->what_ifs->rules[target];
    if (!name || !rules->rules)
        return;
    field_rules_match(rules, name, strlen(name), &subject->rules);
    for (const char *slash = name; (slash = strchr(slash, '/')); slash++) {
        size_t length = (size_t)(slash - name);
        if (id_table_find(&state->ids, id_from_text(name, length).key).kind != KIND_SCENE)
            continue;
        const char *inner = slash + 1, *suffix = strrchr(inner, '/');
        field_rules_match_exactly(rules, name, length, &subject->rules);
        field_rules_match(rules, inner, strlen(inner), &subject->rules);
        if (suffix) {
            field_rules_match(rules, name, (size_t)(suffix - name), &subject->rules);
            field_rules_match(rules, inner, (size_t)(suffix - inner), &subject->rules);
        }
    }
}

// Returns whether it is new.
static bool find_subject(Edits *edits, FieldTarget target, uint32_t handle, uint64_t serial, Subject **subject) {
    while (arrlenu(edits->subjects[target]) <= handle)
        arrput(edits->subjects[target], (Subject){0});
    *subject = &edits->subjects[target][handle];
    if ((*subject)->serial == serial)
        return false;
    arrfree((*subject)->rules);
    **subject = (Subject){.serial = serial};
    return true;
}

// To Edits.event.
static const Event *apply_rules(Edits *edits, FieldTarget target, const Subject *subject) {
    const FieldRules *rules = &edits->what_ifs->rules[target];
    edits->wind = subject->wind;
    for (size_t i = 0; i < arrlenu(subject->rules); i++) {
        const FieldRule *rule = &rules->rules[subject->rules[i]];
        for (size_t value = rule->first_value; value < rule->end_value; value++)
            field_value_assign(&rules->values[value], &edits->event, &edits->wind);
    }
    return &edits->event;
}

const Event *edit_instance_event(SceneState *state, uint32_t handle, uint32_t mesh, const Event *event) {
    Edits *edits = state->edits;
    const InstanceRecord *record = &state->instances.records[handle];
    Subject *subject;
    if (!edits->what_ifs->rules[TARGET_INSTANCES].rules)
        return event;
    bool is_new = find_subject(edits, TARGET_INSTANCES, handle, record->serial, &subject);
    if (is_new)
        match(state, TARGET_INSTANCES, record->id, subject);
    if (event->given & BIT(GROUP))
        subject->has_group = event->instance.group != NULL;
    if (subject->has_group)
        match(state, TARGET_INSTANCES, event_group(TARGET_INSTANCES, event), subject);
    else if (mesh != state->scene.instances[handle].mesh)
        match(state, TARGET_INSTANCES, state->meshes.records[mesh].id, subject);
    else if (is_new || (event->given & BIT(GROUP)))
        match(state, TARGET_INSTANCES, record->mesh_name, subject);
    if (event->given & BIT(WPO))
        subject->wind = *event->instance.wind;
    if (!subject->rules)
        return event;
    edits->event = *event;
    return apply_rules(edits, TARGET_INSTANCES, subject);
}

static void aim_if_sun(Edits *edits, const Light *light) {
    Event *event = &edits->event;
    if ((event->given & BIT(TYPE) ? event->light.type : light->type) != LIGHT_DIRECTIONAL)
        return;
    if (!edits->sun)
        edits->sun = copy_text(light->id);
    if (text_equal(edits->sun, light->id)) {
        event->given = (event->given & ~BIT(ROTATION)) | BIT(DIRECTION);
        event->light.direction = vec3_normalize(edits->what_ifs->sun);
    }
}

const Event *edit_light_event(SceneState *state, uint32_t handle, const Light *light, const Event *event) {
    Edits *edits = state->edits;
    Subject *subject;
    if (find_subject(edits, TARGET_LIGHTS, handle, state->lights.records[handle].birth, &subject))
        match(state, TARGET_LIGHTS, light->id, subject);
    match(state, TARGET_LIGHTS, event_group(TARGET_LIGHTS, event), subject);
    edits->event = *event;
    if (edits->what_ifs->has_sun)
        aim_if_sun(edits, light);
    return apply_rules(edits, TARGET_LIGHTS, subject);
}

static Box bounds_of(const Scene *scene) {
    Box bounds = BOX_EMPTY;
    for (size_t i = 0; i < arrlenu(scene->instances); i++) {
        const Instance *instance = &scene->instances[i];
        const Mesh *mesh = instance->alive ? scene->meshes[instance->mesh].mesh : NULL;
        if (mesh && mesh->triangle_count > 0)
            bounds = box_union(bounds, box_transformed(mesh->bounds, &instance->transform));
    }
    return bounds;
}

static bool start(SceneState *state, Error *error) {
    Edits *edits = state->edits;
    WhatIfs *what_ifs = edits->what_ifs;
    if (what_ifs->path.poses && !what_ifs->was_played)
        camera_path_warn_if_far(&what_ifs->path, bounds_of(&state->scene));
    edits->started = what_ifs->was_played = true;
    edits->start_time = state->scene.time;
    edits->sampler = (PathSampler){&what_ifs->path, .fps = state->header->fps};
    Event sun = {BIT(TYPE), OP_LIGHT, .id = id_from_text(ADDED_SUN, strlen(ADDED_SUN)),
                 .light.type = LIGHT_DIRECTIONAL};
    return !what_ifs->has_sun || edits->sun || state_light_add(state, &sun, true, &(uint32_t){0}, error);
}

static void follow_path(SceneState *state, Event *event) {
    Edits *edits = state->edits;
    CameraPose pose = path_sample(&edits->sampler, (state->scene.time - edits->start_time) * edits->sampler.fps);
    // An event turns the forward direction of the trace's space, and a pose turns glTF's.
    Quat unturn = rotation_looking(space_forward((Space)state->header->space));
    unturn.w = -unturn.w;
    event->given |= BIT(POSITION) | BIT(ROTATION) | BIT(CUT) | (pose.fov > 0 ? BIT(FOV) : 0);
    event->position = pose.position;
    event->rotation = rotation_multiply(pose.rotation, unturn);
    event->camera.cut = pose.cut;
    event->camera.fov = pose.fov * (PI / 180);
    if (pose.mark)
        state->scene.mark = pose.mark;
}

bool edit_frame(SceneState *state, Error *error) {
    const WhatIfs *what_ifs = state->edits->what_ifs;
    if (!state->edits->started && !start(state, error))
        return false;
    Event camera = {.op = OP_CAMERA};
    if (what_ifs->path.poses)
        follow_path(state, &camera);
    if (what_ifs->fov > 0 && (camera.given || state->scene.cameras[0].active)) {
        camera.given |= BIT(FOV);
        camera.camera.fov = what_ifs->fov * (PI / 180);
    }
    return !camera.given || state_camera_update(state, &camera, error);
}
