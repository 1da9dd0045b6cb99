#include "import/instance_rules.h"

#include "base/csv.h"
#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "import/instance_fields.h"

#include <ctype.h>
#include <fnmatch.h>
#include <string.h>

#define NAME_COLUMN "name|pattern|node|instance|object|id"

enum { MAX_WARNINGS = 10 };

// By field: an index in InstanceRules.values, which is higher for a later assignment, or 0.
typedef struct {
    uint32_t value[INSTANCE_FIELD_COUNT];
} Assigned;

typedef struct {
    char *key;       // in lower case
    uint32_t *value; // the nodes that have this name, or whose mesh has it
} NameEntry;

struct InstanceRules {
    const Gltf *gltf;
    FieldValue *values;
    Assigned *nodes;
    Assigned sky, hidden_sky;
    const Assigned **skies; // by node: one of those two, or NULL
    NameEntry *names;
    unsigned warnings;
};

static char *lower_case(const char *text) {
    char *copy = copy_text(text);
    for (char *c = copy; *c; c++)
        *c = (char)tolower((unsigned char)*c);
    return copy;
}

static void index_name(InstanceRules *rules, const char *name, uint32_t node) {
    char *key = lower_case(name);
    if (shgeti(rules->names, key) < 0)
        shput(rules->names, key, NULL);
    NameEntry *entry = shgetp(rules->names, key);
    arrput(entry->value, node);
    free(key);
}

static void index_names(InstanceRules *rules) {
    sh_new_arena(rules->names);
    for (uint32_t index = 0; index < rules->gltf->node_count; index++) {
        const GltfNode *node = &rules->gltf->nodes[index];
        index_name(rules, node->name, index);
        // A repeated name got a suffix to make it unique.
        char *own_name = copy_text(node->name);
        char *suffix = strrchr(own_name, '#');
        if (suffix) {
            *suffix = '\0';
            index_name(rules, own_name, index);
        }
        free(own_name);
        if (node->instance_count > 0)
            index_name(rules, gltf_mesh_name(rules->gltf, node->mesh), index);
    }
}

static bool assign(InstanceRules *rules, Assigned *assigned, const InstanceField *field, const char *text,
                   Error *error) {
    FieldValue value;
    if (!field || !instance_field_parse(field, text, &value, error))
        return false;
    assigned->value[field - instance_fields] = (uint32_t)arrlenu(rules->values);
    arrput(rules->values, value);
    return true;
}

static void merge(Assigned *into, const Assigned *other) {
    for (size_t i = 0; i < INSTANCE_FIELD_COUNT; i++)
        into->value[i] = MAX(into->value[i], other->value[i]);
}

InstanceRules *instance_rules_create(const Gltf *gltf) {
    InstanceRules *rules = NEW(InstanceRules);
    rules->gltf = gltf;
    rules->nodes = NEW_ARRAY(Assigned, gltf->node_count);
    rules->skies = NEW_ARRAY(const Assigned *, gltf->node_count);
    arrput(rules->values, (FieldValue){0});
    Error unused;
    assign(rules, &rules->sky, instance_field_named("cast_shadow", NULL), "false", &unused);
    assign(rules, &rules->sky, instance_field_named("surface", NULL), "unlit", &unused);
    rules->hidden_sky = rules->sky;
    assign(rules, &rules->hidden_sky, instance_field_named("visible", NULL), "false", &unused);
    return rules;
}

void instance_rules_free(InstanceRules *rules) {
    if (!rules)
        return;
    for (size_t i = 0; i < arrlenu(rules->values); i++)
        free(rules->values[i].text);
    for (size_t i = 0; i < shlenu(rules->names); i++)
        arrfree(rules->names[i].value);
    shfree(rules->names);
    arrfree(rules->values);
    free(rules->nodes);
    free(rules->skies);
    free(rules);
}

void instance_rules_mark_sky(InstanceRules *rules, uint32_t node, bool hidden) {
    rules->skies[node] = hidden ? &rules->hidden_sky : &rules->sky;
}

static bool may_warn(InstanceRules *rules) {
    if (++rules->warnings == MAX_WARNINGS + 1)
        warning("further warnings about instance fields are not shown");
    return rules->warnings <= MAX_WARNINGS;
}

// Outside our own object, an unknown name is another program's.
static void read_extra(InstanceRules *rules, uint32_t node, const char *name, const cJSON *value, bool is_ours) {
    Error error;
    const InstanceField *field = instance_field_named(name, is_ours ? &error : NULL);
    if ((!field && !is_ours) || cJSON_IsNull(value))
        return;
    char *printed = cJSON_IsString(value) ? NULL : cJSON_PrintUnformatted(value);
    if (!assign(rules, &rules->nodes[node], field, printed ? printed : value->valuestring, &error) && may_warn(rules))
        warning("the extras of '%s': %s; ignoring it", rules->gltf->nodes[node].name, error.message);
    cJSON_free(printed);
}

static void read_extras_object(InstanceRules *rules, uint32_t node, const cJSON *object, bool is_ours) {
    for (const cJSON *item = cJSON_IsObject(object) ? object->child : NULL; item; item = item->next) {
        if (strcmp(item->string, "wpo") != 0 || !cJSON_IsObject(item)) {
            read_extra(rules, node, item->string, item, is_ours);
            continue;
        }
        for (const cJSON *member = item->child; member; member = member->next) {
            char *name = format_text("wpo.%s", member->string);
            read_extra(rules, node, name, member, true);
            free(name);
        }
    }
}

// Parents come first, so a child's own extras win.
void instance_rules_read_extras(InstanceRules *rules) {
    for (uint32_t node = 0; node < rules->gltf->node_count; node++) {
        const cJSON *extras = rules->gltf->nodes[node].extras;
        read_extras_object(rules, node, extras, false);
        read_extras_object(rules, node, cJSON_GetObjectItemCaseSensitive(extras, "vsmsim"), true);
    }
}

static void apply_to_entry(InstanceRules *rules, const NameEntry *entry, const Assigned *assigned) {
    for (size_t i = 0; i < arrlenu(entry->value); i++)
        merge(&rules->nodes[entry->value[i]], assigned);
}

static void warn_of_no_match(const InstanceRules *rules, const char *pattern) {
    Nearest nearest = {.wanted = pattern};
    for (uint32_t node = 0; node < rules->gltf->node_count; node++)
        nearest_offer(&nearest, rules->gltf->nodes[node].name);
    warning("--instances: no node or mesh is named '%s'%s", pattern, suggestion(nearest.best).text);
}

static void apply_to_pattern(InstanceRules *rules, const char *pattern, const Assigned *assigned) {
    if (!rules->names)
        index_names(rules);
    char *key = lower_case(pattern);
    const NameEntry *exact = shgetp_null(rules->names, key);
    bool matched = exact != NULL;
    if (exact)
        apply_to_entry(rules, exact, assigned);
    for (size_t i = 0, count = !exact && strpbrk(key, "*?[") ? shlenu(rules->names) : 0; i < count; i++) {
        if (fnmatch(key, rules->names[i].key, 0) == 0) {
            apply_to_entry(rules, &rules->names[i], assigned);
            matched = true;
        }
    }
    free(key);
    if (!matched && may_warn(rules))
        warn_of_no_match(rules, pattern);
}

static bool add_pairs(InstanceRules *rules, const char *pattern, char *pairs, Error *error) {
    Assigned assigned = {0};
    for (char *pair; (pair = strsep(&pairs, ","));) {
        char *name = text_trim(strsep(&pair, "="));
        if (!pair && *name)
            return fail_input(error, "'%s' is not FIELD=VALUE", name);
        if (pair && !assign(rules, &assigned, instance_field_named(name, error), text_trim(pair), error))
            return false;
    }
    apply_to_pattern(rules, pattern, &assigned);
    return true;
}

static bool find_field_columns(const Csv *csv, size_t columns[INSTANCE_FIELD_COUNT], Error *error) {
    for (size_t i = 0; i < INSTANCE_FIELD_COUNT; i++)
        columns[i] = csv_column(csv, instance_fields[i].heading);
    bool any = false;
    for (size_t column = 0; column < csv_column_count(csv); column++) {
        bool is_field = false;
        for (size_t i = 0; i < INSTANCE_FIELD_COUNT; i++)
            is_field |= columns[i] == column;
        any |= is_field;
        Error unknown;
        if (!is_field && column != csv_column(csv, NAME_COLUMN) && *csv_heading(csv, column) &&
            !instance_field_named(csv_heading(csv, column), &unknown))
            warning("--instances: ignoring a column: %s", unknown.message);
    }
    if (!any)
        error_set(error, STATUS_BAD_INPUT, "no column is an instance field, such as nanite or wpo.amplitude");
    return any || csv_fail(csv, error);
}

static bool add_row(InstanceRules *rules, const Csv *csv, const size_t columns[INSTANCE_FIELD_COUNT], Error *error) {
    Assigned assigned = {0};
    for (size_t i = 0; i < INSTANCE_FIELD_COUNT; i++) {
        const InstanceField *field = &instance_fields[i];
        const char *cell = csv_cell(csv, columns[i]);
        double number = 0;
        bool is_number = *cell && (field->kind == VALUE_NUMBER || field->kind == VALUE_WHOLE);
        if (is_number && !csv_number(csv, columns[i], &number, error))
            return false;
        NumberText with_point = number_text(number);
        if (*cell && !assign(rules, &assigned, field, is_number ? with_point.text : cell, error))
            return csv_fail(csv, error);
    }
    apply_to_pattern(rules, csv_cell(csv, csv_column(csv, NAME_COLUMN)), &assigned);
    return true;
}

static bool add_table(InstanceRules *rules, const char *path, Error *error) {
    Csv *csv = csv_open(path, &(CsvLayout){.required = {NAME_COLUMN}}, error);
    size_t columns[INSTANCE_FIELD_COUNT];
    CsvStatus status = csv && find_field_columns(csv, columns, error) ? CSV_ROW : CSV_FAILED;
    while (status == CSV_ROW && (status = csv_next(csv, error)) == CSV_ROW)
        status = add_row(rules, csv, columns, error) ? CSV_ROW : CSV_FAILED;
    csv_close(csv);
    return status == CSV_END;
}

bool instance_rules_add(InstanceRules *rules, const char *rule, Error *error) {
    if (!strpbrk(rule, ":=") || path_exists(rule))
        return add_table(rules, rule, error);
    // Names may hold colons, as in "rig:Hips", but no field's name does.
    char *copy = copy_text(rule);
    char *colon = memrchr(copy, ':', strcspn(copy, "="));
    bool ok = colon || fail_input(error, "write PATTERN:FIELD=VALUE,... with * for every instance");
    if (ok) {
        *colon = '\0';
        ok = add_pairs(rules, text_trim(copy), colon + 1, error);
    }
    free(copy);
    return ok || fail_within(error, "--instances '%s'", rule);
}

static uint32_t write_node(const InstanceRules *rules, uint32_t index, const char *scene_id, VsmTrace *trace) {
    const GltfNode *node = &rules->gltf->nodes[index];
    Assigned assigned = rules->nodes[index];
    if (rules->skies[index])
        merge(&assigned, rules->skies[index]);
    if (memcmp(&assigned, &(Assigned){0}, sizeof assigned) == 0)
        return 0;
    const FieldValue *values[INSTANCE_FIELD_COUNT];
    for (size_t i = 0; i < INSTANCE_FIELD_COUNT; i++)
        values[i] = assigned.value[i] ? &rules->values[assigned.value[i]] : NULL;
    for (uint32_t copy = 0; copy < node->instance_count; copy++) {
        char *id = gltf_member_id(scene_id, node, MEMBER_INSTANCE, copy);
        vsmtrace_update(trace, id);
        instance_fields_write(values, trace);
        free(id);
    }
    return node->instance_count;
}

uint64_t instance_rules_write(InstanceRules *rules, const char *scene_id, VsmTrace *trace) {
    uint64_t count = 0;
    for (uint32_t node = 0; node < rules->gltf->node_count; node++) {
        uint32_t parent = rules->gltf->nodes[node].parent;
        if (parent != NONE)
            merge(&rules->nodes[node], &rules->nodes[parent]);
        count += write_node(rules, node, scene_id, trace);
    }
    return count;
}
