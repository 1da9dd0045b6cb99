#include "base/memory.h"
#include "scene/edits.h"

#include <string.h>

#define SUN_ANGLE (0.5357 * PI / 180)

static int compare_serial(const void *serial, const void *light) {
    uint64_t wanted = *(const uint64_t *)serial, found = ((const Light *)light)->serial;
    return (wanted > found) - (wanted < found);
}

static Light *light_in_handle(const SceneState *state, uint32_t handle) {
    const LightRecord *record = &state->lights.records[handle];
    Light *lights = state->scene.lights;
    return record->off ? record->off
                       : bsearch(&record->serial, lights, arrlenu(lights), sizeof *lights, compare_serial);
}

static void before_change(SceneState *state) {
    Scene *scene = &state->scene;
    if (scene->lights_changed)
        return;
    scene->lights_changed = true;
    arrclear(state->lights.drawn);
    if (arrlenu(scene->lights) > 0)
        memcpy(arraddnptr(state->lights.drawn, arrlenu(scene->lights)), scene->lights,
               arrlenu(scene->lights) * sizeof(Light));
}

static bool check_room_for_directional(const Scene *scene, Error *error) {
    int count = 0;
    for (size_t i = 0; i < arrlenu(scene->lights); i++)
        count += scene->lights[i].type == LIGHT_DIRECTIONAL;
    return count < MAX_DIRECTIONAL_LIGHTS ||
           fail_input(error, "there are more directional lights than the limit of %d", MAX_DIRECTIONAL_LIGHTS);
}

static void set_group(Light *light, const char *group) {
    if (light->group != light->id)
        free((char *)light->group);
    light->group = group ? copy_text(group) : light->id;
}

static void free_names(Light *light) {
    set_group(light, NULL);
    free((char *)light->id);
}

static void assign_fields(Light *light, const Event *event, Space space) {
    const LightFields *fields = &event->light;
    if (event->given & BIT(TYPE))
        light->type = (LightType)fields->type;
    if (event->given & BIT(POSITION))
        light->position = event->position;
    if (event->given & BIT(DIRECTION))
        light->direction = fields->direction;
    if (event->given & BIT(ROTATION)) {
        Affine turn = affine_from_parts((Vec3){0}, event->rotation, (Vec3){1, 1, 1});
        light->direction = vec3_normalize(affine_vector(&turn, space_forward(space)));
    }
    if (event->given & BIT(RANGE))
        light->range = fields->range;
    if (event->given & BIT(CONE))
        light->cone = fields->cone;
    if (event->given & BIT(SIZE))
        memcpy(light->size, fields->size, sizeof light->size);
    if (event->given & BIT(SOURCE_RADIUS))
        light->source_radius = fields->source_radius;
    if (event->given & BIT(SOURCE_ANGLE))
        light->source_angle = fields->source_angle;
    if (event->given & BIT(LIGHT_CAST_SHADOW))
        light->cast_shadow = fields->cast_shadow;
    if (event->given & BIT(LOD_BIAS))
        light->lod_bias = fields->lod_bias;
    if (event->given & BIT(LIGHT_DRAW_DISTANCE))
        light->draw_distance = distance_or_none(fields->draw_distance);
    if (event->given & BIT(LIGHT_GROUP))
        set_group(light, fields->group);
}

bool state_light_update(SceneState *state, uint32_t handle, const Event *event, Error *error) {
    Light *light = light_in_handle(state, handle);
    if (state->edits)
        event = edit_light_event(state, handle, light, event);
    if (!state->lights.records[handle].off) {
        bool directional = (event->given & BIT(TYPE)) && event->light.type == LIGHT_DIRECTIONAL;
        if (directional && light->type != LIGHT_DIRECTIONAL && !check_room_for_directional(&state->scene, error))
            return false;
        before_change(state);
    }
    assign_fields(light, event, (Space)state->header->space);
    return true;
}

static bool switch_on(SceneState *state, LightRecord *record, Error *error) {
    if (arrlenu(state->scene.lights) == MAX_LIGHTS)
        return fail_input(error, "there are more lights than the limit of %d", MAX_LIGHTS);
    if (record->off->type == LIGHT_DIRECTIONAL && !check_room_for_directional(&state->scene, error))
        return false;
    before_change(state);
    record->serial = record->off->serial = ++state->last_serial;
    arrput(state->scene.lights, *record->off);
    free(record->off);
    record->off = NULL;
    return true;
}

static void switch_off(SceneState *state, uint32_t handle) {
    LightRecord *record = &state->lights.records[handle];
    if (record->off)
        return;
    before_change(state);
    size_t index = (size_t)(light_in_handle(state, handle) - state->scene.lights);
    record->off = NEW(Light);
    *record->off = state->scene.lights[index];
    record->off->moved = false;
    arrdel(state->scene.lights, index);
}

bool state_light_switch(SceneState *state, uint32_t handle, bool on, Error *error) {
    if (!on)
        switch_off(state, handle);
    return !on || !state->lights.records[handle].off || switch_on(state, &state->lights.records[handle], error);
}

bool state_light_add(SceneState *state, const Event *event, bool on, uint32_t *handle, Error *error) {
    LightState *lights = &state->lights;
    if (!check_id_is_free(state, event->id, error))
        return false;
    if (!(event->given & BIT(TYPE)))
        return fail_input(error, "unknown light \"%.200s\"; a new one needs a \"type\"", event->id.text);
    Light *light = NEW(Light);
    *light = (Light){
        .id = copy_text(event->id.text),
        .direction = space_forward((Space)state->header->space),
        .range = DEFAULT_RANGE,
        .cone = 45 * (PI / 180),
        .size = {1, 1},
        .source_angle = SUN_ANGLE,
        .draw_distance = INFINITY,
        .cast_shadow = true,
    };
    light->group = light->id;
    assign_fields(light, event, (Space)state->header->space);
    *handle =
        arrlenu(lights->free_handles) > 0 ? arrpop(lights->free_handles) : (uint32_t)arraddnindex(lights->records, 1);
    lights->records[*handle] = (LightRecord){.birth = ++lights->births, .off = light};
    id_table_insert(&state->ids, event->id.key, KIND_LIGHT, *handle);
    return (!state->edits || state_light_update(state, *handle, event, error)) &&
           state_light_switch(state, *handle, on, error);
}

static void free_off_light(LightRecord *record) {
    if (record->off)
        free_names(record->off);
    free(record->off);
    *record = (LightRecord){0};
}

void state_light_remove(SceneState *state, uint32_t handle) {
    switch_off(state, handle);
    id_table_remove(&state->ids, key_of(state->lights.records[handle].off->id));
    free_off_light(&state->lights.records[handle]);
    arrput(state->lights.free_handles, handle);
}

void state_lights_begin_frame(SceneState *state) {
    Scene *scene = &state->scene;
    for (size_t i = 0; scene->lights_changed && i < arrlenu(scene->lights); i++)
        scene->lights[i].moved = false;
    scene->lights_changed = false;
}

static bool has_moved(const Light *light, const Light *drawn) {
    if (light->type != drawn->type || !vec3_equal(light->direction, drawn->direction))
        return true;
    return light->type != LIGHT_DIRECTIONAL && (!vec3_equal(light->position, drawn->position) ||
                                                light->range != drawn->range || light->cone != drawn->cone);
}

void state_lights_end_frame(SceneState *state) {
    Scene *scene = &state->scene;
    const Light *drawn = state->lights.drawn;
    size_t next = 0;
    // Both arrays rise by serial, and the lights that were drawn come before the new ones.
    for (size_t i = 0; scene->lights_changed && i < arrlenu(drawn) && next < arrlenu(scene->lights); i++)
        if (drawn[i].serial == scene->lights[next].serial) {
            scene->lights[next].moved = has_moved(&scene->lights[next], &drawn[i]);
            next++;
        }
}

void state_lights_free(SceneState *state) {
    for (size_t i = 0; i < arrlenu(state->scene.lights); i++)
        free_names(&state->scene.lights[i]);
    arrfree(state->scene.lights);
    for (size_t i = 0; i < arrlenu(state->lights.records); i++)
        free_off_light(&state->lights.records[i]);
    arrfree(state->lights.records);
    arrfree(state->lights.free_handles);
    arrfree(state->lights.drawn);
}
