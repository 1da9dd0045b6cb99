#include "analysis/explain/remedy.h"

#include "base/memory.h"
#include "base/text.h"

char *remedy_instance_fields(const Remedy *remedy) {
    static const char *const fields[EDIT_STEP_LIGHT + 1] = {[EDIT_RIGID] = "invalidation=rigid",
                                                            [EDIT_AUTO] = "invalidation=auto",
                                                            [EDIT_NANITE] = "nanite=true",
                                                            [EDIT_NO_SHADOW] = "cast_shadow=false"};
    if (remedy->edit == EDIT_WIND_DISTANCE)
        return format_text("wpo.disable_distance=%g,wpo.always_evaluate=false", remedy->amount);
    return fields[remedy->edit] ? copy_text(fields[remedy->edit]) : NULL;
}

static void edit_instance(Instance *instance, const Remedy *remedy) {
    if (remedy->edit == EDIT_DROP_RESENDS && instance->changes & CHANGE_RESENT)
        instance->changes &= ~(uint32_t)(CHANGE_TRANSFORM | CHANGE_RESENT);
}

static void follow_instances(EditedScene *edited, const Scene *scene) {
    Scene *own = &edited->scene;
    for (size_t i = 0; i < arrlenu(own->changed); i++)
        own->instances[own->changed[i]].changes = 0;
    arrclear(own->changed);
    while (arrlenu(own->instances) < arrlenu(scene->instances))
        arrput(own->instances, (Instance){0});
    for (size_t i = 0; i < arrlenu(scene->changed); i++) {
        uint32_t handle = scene->changed[i];
        own->instances[handle] = scene->instances[handle];
        edit_instance(&own->instances[handle], edited->remedy);
        if (own->instances[handle].changes)
            arrput(own->changed, handle);
    }
}

static void step_light(EditedScene *edited, Light *light) {
    bool appears = edited->held_serial != light->serial;
    bool steps = appears || degrees_between(edited->held_direction, light->direction) >= edited->remedy->amount;
    if (steps)
        edited->held_direction = light->direction;
    edited->held_serial = light->serial;
    light->direction = edited->held_direction;
    light->moved = steps && !appears;
}

const Scene *edited_scene_follow(void *context, const Scene *scene) {
    EditedScene *edited = context;
    Scene *own = &edited->scene, kept = *own;
    *own = *scene;
    own->instances = kept.instances;
    own->changed = kept.changed;
    own->lights = kept.lights;
    follow_instances(edited, scene);
    arrclear(own->lights);
    for (size_t i = 0; i < arrlenu(scene->lights); i++) {
        arrput(own->lights, scene->lights[i]);
        if (edited->remedy->edit == EDIT_STEP_LIGHT && text_equal(scene->lights[i].id, edited->remedy->target))
            step_light(edited, &own->lights[i]);
    }
    return own;
}

void edited_scene_free(EditedScene *edited) {
    arrfree(edited->scene.instances);
    arrfree(edited->scene.changed);
    arrfree(edited->scene.lights);
}
