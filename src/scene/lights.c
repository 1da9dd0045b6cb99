#include "base/memory.h"
#include "scene/state.h"

#include <string.h>

#define SUN_ANGLE (0.5357 * PI / 180)

static int compare_serial(const void *serial, const void *light) {
    uint64_t wanted = *(const uint64_t *)serial, found = ((const Light *)light)->serial;
    return (wanted > found) - (wanted < found);
}

static Light *find_light(Light *lights, uint64_t serial) {
    return lights ? bsearch(&serial, lights, arrlenu(lights), sizeof *lights, compare_serial) : NULL;
}

const Light *state_light_in_slot(const SceneState *state, uint32_t slot) {
    return find_light(state->scene.lights, state->lights.serials[slot]);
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
}

bool state_light_update(SceneState *state, uint32_t slot, const Event *event, Error *error) {
    Light *light = find_light(state->scene.lights, state->lights.serials[slot]);
    bool directional = (event->given & BIT(TYPE)) && event->light.type == LIGHT_DIRECTIONAL;
    if (directional && light->type != LIGHT_DIRECTIONAL && !check_room_for_directional(&state->scene, error))
        return false;
    before_change(state);
    assign_fields(light, event, (Space)state->header->space);
    return true;
}

bool state_light_add(SceneState *state, const Event *event, uint32_t *slot, Error *error) {
    LightState *lights = &state->lights;
    if (!check_id_is_free(state, event->id, error))
        return false;
    if (!(event->given & BIT(TYPE)))
        return fail_input(error, "unknown light \"%.200s\"; a new one needs a \"type\"", event->id.text);
    if (arrlenu(state->scene.lights) == MAX_LIGHTS)
        return fail_input(error, "there are more lights than the limit of %d", MAX_LIGHTS);
    before_change(state);
    Light light = {
        .serial = ++state->last_serial,
        .id = copy_text(event->id.text),
        .type = LIGHT_POINT,
        .direction = space_forward((Space)state->header->space),
        .range = DEFAULT_RANGE,
        .cone = 45 * (PI / 180),
        .size = {1, 1},
        .source_angle = SUN_ANGLE,
    };
    arrput(state->scene.lights, light);
    *slot = arrlenu(lights->free_slots) > 0 ? arrpop(lights->free_slots) : (uint32_t)arraddnindex(lights->serials, 1);
    lights->serials[*slot] = light.serial;
    id_table_insert(&state->ids, event->id.key, KIND_LIGHT, *slot);
    return state_light_update(state, *slot, event, error);
}

void state_light_remove(SceneState *state, uint32_t slot) {
    before_change(state);
    const Light *light = state_light_in_slot(state, slot);
    size_t index = (size_t)(light - state->scene.lights);
    id_table_remove(&state->ids, key_of(light->id));
    free((char *)light->id);
    arrdel(state->scene.lights, index);
    state->lights.serials[slot] = 0;
    arrput(state->lights.free_slots, slot);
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
        free((char *)state->scene.lights[i].id);
    arrfree(state->scene.lights);
    arrfree(state->lights.serials);
    arrfree(state->lights.free_slots);
    arrfree(state->lights.drawn);
}
