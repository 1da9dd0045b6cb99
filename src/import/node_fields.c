#include "import/node_fields.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

// Indices in NodeFields.rules, as stb_ds arrays.
typedef struct {
    uint32_t *passed_on, *own, *defaults;
} NodeRules;

struct NodeFields {
    const Gltf *gltf;
    const char *scene_id;
    FieldRules rules;
    NodeRules *nodes;
    const char *more;
    uint32_t *rules_of_more;
    unsigned warnings;
};

// By FieldId; NULL where none is assigned.
typedef struct {
    const FieldValue *of[FIELD_COUNT];
    bool any;
} Values;

NodeFields *node_fields_create(const Gltf *gltf, const char *scene_id, FieldTarget target) {
    NodeFields *fields = NEW(NodeFields);
    *fields = (NodeFields){gltf, scene_id, {.target = target}, .nodes = NEW_ARRAY(NodeRules, gltf->node_count)};
    return fields;
}

void node_fields_free(NodeFields *fields) {
    if (!fields)
        return;
    for (uint32_t node = 0; node < fields->gltf->node_count; node++) {
        arrfree(fields->nodes[node].passed_on);
        arrfree(fields->nodes[node].own);
        arrfree(fields->nodes[node].defaults);
    }
    free(fields->nodes);
    arrfree(fields->rules_of_more);
    field_rules_free(&fields->rules);
    free(fields);
}

void node_fields_set_defaults(NodeFields *fields, uint32_t node, const char *assignments) {
    arrput(fields->nodes[node].defaults, (uint32_t)arrlenu(fields->rules.rules));
    field_rules_add(&fields->rules, NULL, assignments, &(Error){0});
}

static bool is_a_lights(const char *name) {
    return strcmp(name, "light") == 0 || text_starts_with(name, "light.") ||
           named_field_find(TARGET_LIGHTS, name, &(NamedField){0}, NULL);
}

// Outside our own object, an unknown name is another program's, and so is "animation". A light reads its own.
static void read_extra(NodeFields *fields, uint32_t node, const char *name, const cJSON *value, bool is_ours) {
    Error error;
    NamedField field;
    bool known = named_field_find(TARGET_INSTANCES, name, &field, is_ours ? &error : NULL);
    if (cJSON_IsNull(value) || (!is_ours && (!known || field.id == FIELD_ANIMATION)) || (!known && is_a_lights(name)))
        return;
    char *printed = cJSON_IsString(value) ? NULL : cJSON_PrintUnformatted(value);
    bool fits = known && field_rules_assign(&fields->rules, &field, printed ? printed : value->valuestring, &error);
    if (!fits && warning_is_due(&fields->warnings, "further warnings about extras are not shown"))
        warning("the extras of '%s': %s; ignoring it", fields->gltf->nodes[node].name, error.message);
    cJSON_free(printed);
}

static void read_extras_object(NodeFields *fields, uint32_t node, const cJSON *object, bool is_ours) {
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item; item = item->next) {
        if (strcmp(item->string, "wpo") != 0 || !cJSON_IsObject(item)) {
            read_extra(fields, node, item->string, item, is_ours);
            continue;
        }
        for (const cJSON *member = item->child; member; member = member->next) {
            char *name = format_text("wpo.%s", member->string);
            read_extra(fields, node, name, member, true);
            free(name);
        }
    }
}

// Parents come first, so a child's own extras win.
void node_fields_read_extras(NodeFields *fields) {
    for (uint32_t node = 0; node < fields->gltf->node_count; node++) {
        const cJSON *extras = fields->gltf->nodes[node].extras;
        if (!extras)
            continue;
        uint32_t rule = field_rules_begin(&fields->rules, NULL);
        arrput(fields->nodes[node].passed_on, rule);
        read_extras_object(fields, node, extras, false);
        read_extras_object(fields, node, cJSON_GetObjectItemCaseSensitive(extras, "vsmsim"), true);
    }
}

// Values lie in the order in which they were assigned.
static void take_latest(const FieldRules *rules, const uint32_t *indices, Values *values) {
    for (size_t i = 0; i < arrlenu(indices); i++) {
        for (size_t index = rules->rules[indices[i]].first_value; index < rules->rules[indices[i]].end_value; index++) {
            const FieldValue *value = &rules->values[index], **latest = &values->of[value->field.id];
            *latest = *latest && *latest > value ? *latest : value;
            values->any = true;
        }
    }
}

static Values values_of(const NodeFields *fields, uint32_t node) {
    Values values = {0}, defaults = {0};
    take_latest(&fields->rules, fields->nodes[node].defaults, &defaults);
    take_latest(&fields->rules, fields->nodes[node].own, &values);
    for (; node != NONE; node = fields->gltf->nodes[node].parent)
        take_latest(&fields->rules, fields->nodes[node].passed_on, &values);
    for (size_t id = 0; defaults.any && id < FIELD_COUNT; id++)
        values.of[id] = values.of[id] ? values.of[id] : defaults.of[id];
    values.any |= defaults.any;
    return values;
}

const FieldValue *node_field(const NodeFields *fields, uint32_t node, FieldId id) {
    return values_of(fields, node).of[id];
}

static uint32_t member_count(const NodeFields *fields, uint32_t node) {
    const GltfNode *own = &fields->gltf->nodes[node];
    return fields->rules.target == TARGET_LIGHTS ? own->light != NULL : own->instance_count;
}

static char *member_id(const NodeFields *fields, uint32_t node, uint32_t copy) {
    GltfMemberKind kind = fields->rules.target == TARGET_LIGHTS ? MEMBER_LIGHT : MEMBER_INSTANCE;
    return gltf_member_id(fields->scene_id, &fields->gltf->nodes[node], kind, copy);
}

static void match(NodeFields *fields, const char *name, uint32_t **matched) {
    if (name)
        field_rules_match(&fields->rules, name, strlen(name), matched);
}

static const char *group_of(const NodeFields *fields, uint32_t node) {
    if (fields->rules.target == TARGET_LIGHTS)
        return fields->gltf->nodes[node].light->fields.group;
    const FieldValue *group = node_field(fields, node, FIELD_GROUP);
    return group ? group->text : NULL;
}

static void match_members(NodeFields *fields, uint32_t node) {
    uint32_t **own = &fields->nodes[node].own;
    match(fields, group_of(fields, node), own);
    char *id = member_id(fields, node, 0);
    match(fields, id, own);
    free(id);
    if (fields->rules.target == TARGET_LIGHTS)
        return;
    const char *mesh = gltf_mesh_name(fields->gltf, fields->gltf->nodes[node].mesh);
    char *default_group = format_text("%s/%s", fields->scene_id, mesh);
    match(fields, default_group, own);
    match(fields, mesh, &fields->nodes[node].passed_on);
    free(default_group);
}

void node_fields_apply(NodeFields *fields, const FieldRules *rules, const char *more, const char *model) {
    if (!rules->rules)
        return;
    field_rules_append(&fields->rules, rules);
    // Children first, so that no node's group has been changed by a rule when it is matched.
    bool *has_members = NEW_ARRAY(bool, fields->gltf->node_count);
    for (uint32_t node = fields->gltf->node_count; node-- > 0;) {
        const GltfNode *own = &fields->gltf->nodes[node];
        if (member_count(fields, node) > 0)
            match_members(fields, node);
        if (member_count(fields, node) == 0 && !has_members[node])
            continue;
        match(fields, own->name, &fields->nodes[node].passed_on);
        if (own->parent != NONE)
            has_members[own->parent] = true;
    }
    free(has_members);
    fields->more = more;
    match(fields, more, &fields->rules_of_more);
    field_rules_warn_of_unmatched(&fields->rules, model);
}

static void write_value(const FieldValue *value, VsmTrace *trace) {
    const char *key = value->field.key;
    if (value->form == FORM_FLAG)
        vsmtrace_flag(trace, key, value->numbers[0] != 0);
    else if (value->form == FORM_NUMBER)
        vsmtrace_number(trace, key, value->numbers[0]);
    else if (value->form == FORM_VECTOR)
        vsmtrace_numbers(trace, key, value->numbers, value->number_count);
    else
        vsmtrace_text(trace, key, value->form == FORM_TEXT ? value->text : NULL);
}

static void write_event(const NodeFields *fields, const char *id, const Values *values, VsmTrace *trace) {
    if (fields->rules.target == TARGET_LIGHTS)
        vsmtrace_light(trace, id, NULL);
    else
        vsmtrace_update(trace, id);
    for (size_t field = 0; field < FIELD_COUNT; field++)
        if (values->of[field] && !values->of[field]->field.in_wind)
            write_value(values->of[field], trace);
    bool in_wind = false;
    for (size_t field = 0; field < FIELD_COUNT; field++) {
        if (!values->of[field] || !values->of[field]->field.in_wind)
            continue;
        if (!in_wind)
            vsmtrace_begin_object(trace, "wpo");
        in_wind = true;
        write_value(values->of[field], trace);
    }
    vsmtrace_end_object(trace);
}

uint64_t node_fields_write(const NodeFields *fields, VsmTrace *trace) {
    uint64_t count = 0;
    for (uint32_t node = 0; node < fields->gltf->node_count; node++) {
        Values values = member_count(fields, node) > 0 ? values_of(fields, node) : (Values){0};
        for (uint32_t copy = 0; values.any && copy < member_count(fields, node); copy++, count++) {
            char *id = member_id(fields, node, copy);
            write_event(fields, id, &values, trace);
            free(id);
        }
    }
    Values values = {0};
    take_latest(&fields->rules, fields->rules_of_more, &values);
    if (values.any)
        write_event(fields, fields->more, &values, trace);
    return count + values.any;
}
