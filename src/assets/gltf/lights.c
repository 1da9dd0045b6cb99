// A node's light: KHR_lights_punctual, and the fields of a trace's light that `extras` add to it.
#include "assets/gltf/model.h"
#include "base/memory.h"
#include "base/text.h"
#include "trace/named_fields.h"

#include <string.h>

#define PREFIX "light."

typedef struct {
    Model *model;
    uint32_t node;
    bool shares_extras; // with the node's mesh, which then has first claim on a plain name
    Event event;
    Arena arena;
} Extras;

static void read_punctual(Model *model, const cJSON *json, GltfLight *light, GltfSwitches *switches) {
    static const char *const types[] = {"directional", "point", "spot", NULL};
    light->type = field_choice(model, json, "type", types);
    light->range = fmax(field_number(model, json, "range", 0), 0);
    double colour[3] = {1, 1, 1};
    field_numbers(model, json, "color", colour, 3);
    switches->intense = field_number(model, json, "intensity", 1) > 0;
    switches->coloured = colour[0] > 0 || colour[1] > 0 || colour[2] > 0;
    // Exporters round a right angle up.
    light->outer_cone = fmin(field_number(model, field(json, "spot"), "outerConeAngle", PI / 4), PI / 2);
    if (light->outer_cone <= 0)
        model_fail(model, "its light's \"outerConeAngle\" must be above 0");
}

// A name that no light has is another program's. The node alone says where the light is.
static void read_extra(Extras *extras, const char *name, const cJSON *json) {
    NamedField named;
    if (cJSON_IsNull(json) || !named_field_find(TARGET_LIGHTS, name, &named, NULL) || named.id == FIELD_POSITION ||
        named.id == FIELD_DIRECTION)
        return;
    char *printed = cJSON_IsString(json) ? NULL : cJSON_PrintUnformatted(json);
    FieldValue value;
    Error error;
    if (field_value_parse(&named, printed ? printed : json->valuestring, &extras->arena, &value, &error))
        field_value_assign(&value, &extras->event, NULL);
    else
        model_warn(extras->model, "the light's extras of nodes[%u]: %s; ignoring it", extras->node, error.message);
    cJSON_free(printed);
}

static void read_object(Extras *extras, const cJSON *object) {
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item; item = item->next) {
        if (text_starts_with(item->string, PREFIX))
            read_extra(extras, item->string + strlen(PREFIX), item);
        else if (!extras->shares_extras || !named_field_find(TARGET_INSTANCES, item->string, &(NamedField){0}, NULL))
            read_extra(extras, item->string, item);
    }
    const cJSON *own = field(object, "light");
    for (const cJSON *item = cJSON_IsObject(own) ? own->child : NULL; item; item = item->next)
        read_extra(extras, item->string, item);
}

static void read_extras_of(Extras *extras, const cJSON *owner) {
    read_object(extras, field(owner, "extras"));
    read_object(extras, field(field(owner, "extras"), "vsmsim"));
}

// Other programs give their empty nodes a "type" too, so of that plain name only "rect" counts.
static bool declares_light(const cJSON *object) {
    return field(field(object, "light"), "type") || field(object, PREFIX "type") ||
           text_equal(cJSON_GetStringValue(field(object, "type")), "rect");
}

static void take_extras(Model *model, const Event *event, GltfLight *light) {
    // By the trace's LightType.
    static const GltfLightType types[] = {GLTF_LIGHT_DIRECTIONAL, GLTF_LIGHT_SPOT, GLTF_LIGHT_POINT, GLTF_LIGHT_RECT};
    light->given = event->given;
    light->fields = event->light;
    if (event->light.group)
        light->fields.group = model_keep(model, copy_text(event->light.group));
    if (event->given & BIT(TYPE))
        light->type = types[event->light.type];
    if (event->given & BIT(RANGE))
        light->range = event->light.range;
    if (event->given & BIT(CONE))
        light->outer_cone = event->light.cone;
}

void attach_light(Model *model, uint32_t index, GltfNode *node) {
    const cJSON *json = model->tables[NODES][index];
    uint32_t source = field_index(model, extension(json, "KHR_lights_punctual"), "light", LIGHTS);
    model->file_nodes[index].light = source;
    if (source == NONE && !declares_light(node->extras) && !declares_light(field(node->extras, "vsmsim")))
        return;
    const cJSON *punctual = source == NONE ? NULL : model->tables[LIGHTS][source];
    GltfLight *light = model_keep(model, NEW(GltfLight));
    read_punctual(model, punctual, light, &node->switches);
    Extras extras = {.model = model, .node = index};
    read_extras_of(&extras, punctual);
    extras.shares_extras = model->file_nodes[index].mesh != NONE;
    read_extras_of(&extras, json);
    take_extras(model, &extras.event, light);
    arena_free(&extras.arena);
    if (punctual || (light->given & BIT(TYPE)))
        node->light = light;
}
