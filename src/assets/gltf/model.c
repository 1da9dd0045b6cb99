#include "assets/gltf/model.h"

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static const char *const TABLE_NAMES[TABLE_COUNT] = {
    "accessors", "animations", "buffers", "bufferViews", "cameras", "images", "lights",
    "materials", "meshes",     "nodes",   "samplers",    "scenes",  "skins",  "textures",
};

bool model_fail(Model *model, const char *format, ...) {
    if (model->failed)
        return false;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(model->error.message, sizeof model->error.message, format, arguments);
    va_end(arguments);
    model->error.status = STATUS_BAD_INPUT;
    model->failed = true;
    return false;
}

void model_warn(Model *model, const char *format, ...) {
    if (!warning_is_due(&model->warnings, "%s: further warnings are not shown", model->path))
        return;
    char text[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    warning("%s: %s", model->path, text);
}

bool model_check(Model *model, Table table, uint32_t index) {
    return !model->failed || fail_within(&model->error, "%s[%u]", TABLE_NAMES[table], index);
}

void model_index_tables(Model *model) {
    for (int table = 0; table < TABLE_COUNT; table++) {
        const cJSON *owner = table == LIGHTS ? extension(model->json, "KHR_lights_punctual") : model->json;
        for (const cJSON *item = field_array(model, owner, TABLE_NAMES[table]); item; item = item->next) {
            if (!cJSON_IsObject(item))
                model_fail(model, "%s[%u] must be an object", TABLE_NAMES[table], model_count(model, table));
            arrput(model->tables[table], item);
        }
    }
}

uint32_t model_count(const Model *model, Table table) {
    return (uint32_t)arrlenu(model->tables[table]);
}

void *model_keep(Model *model, void *block) {
    arrput(model->blocks, block);
    return block;
}

bool model_reserve(Model *model, size_t bytes) {
    if (bytes > MAX_GLTF_BYTES - model->block_bytes)
        return model_fail(model, "the file's data comes to more than the limit of %zu GiB", MAX_GLTF_BYTES >> 30);
    model->block_bytes += bytes;
    return true;
}

bool model_spend(Model *model, double work) {
    model->work += work;
    return model->work <= MAX_GLTF_WORK ||
           model_fail(model,
                      "its morph targets and animations, times the vertices and joints that they move, pass the "
                      "limit of %g: export fewer animations",
                      MAX_GLTF_WORK);
}

void *model_allocate(Model *model, size_t count, size_t size) {
    return model_reserve(model, count * size) ? model_keep(model, allocate_zeroed(count, size)) : NULL;
}

const char *model_unique_name(Model *model, NameSet **taken, const char *wanted, const char *kind, uint32_t index) {
    char *name = wanted && *wanted ? copy_text(wanted) : format_text("%s%u", kind, index);
    while (shgeti(*taken, name) >= 0) {
        char *longer = format_text("%s#%u", name, index);
        free(name);
        name = longer;
    }
    shputs(*taken, (NameSet){name});
    return model_keep(model, name);
}

const cJSON *field(const cJSON *object, const char *name) {
    const cJSON *item = cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, name) : NULL;
    return cJSON_IsNull(item) ? NULL : item;
}

const cJSON *extension(const cJSON *object, const char *name) {
    return field(field(object, "extensions"), name);
}

const cJSON *field_array(Model *model, const cJSON *object, const char *name) {
    const cJSON *item = field(object, name);
    if (item && cJSON_IsArray(item))
        return item->child;
    if (item)
        model_fail(model, "\"%s\" must be an array", name);
    return NULL;
}

const char *field_text(Model *model, const cJSON *object, const char *name, const char *fallback) {
    const cJSON *item = field(object, name);
    if (item && cJSON_IsString(item))
        return item->valuestring;
    if (item)
        model_fail(model, "\"%s\" must be a string", name);
    return fallback;
}

static bool is_finite_number(const cJSON *item) {
    return cJSON_IsNumber(item) && isfinite(item->valuedouble);
}

double field_number(Model *model, const cJSON *object, const char *name, double fallback) {
    const cJSON *item = field(object, name);
    if (item && is_finite_number(item))
        return item->valuedouble;
    if (item)
        model_fail(model, "\"%s\" must be a finite number", name);
    return fallback;
}

bool field_numbers(Model *model, const cJSON *object, const char *name, double *numbers, uint32_t count) {
    if (!field(object, name))
        return false;
    const cJSON *item = field_array(model, object, name);
    uint32_t read = 0;
    for (; item && read < count && is_finite_number(item); item = item->next)
        numbers[read++] = item->valuedouble;
    return (read == count && !item) || model_fail(model, "\"%s\" must hold %u finite numbers", name, count);
}

static bool is_integer(const cJSON *item) {
    return cJSON_IsNumber(item) && item->valuedouble >= 0 && item->valuedouble < NONE &&
           item->valuedouble == floor(item->valuedouble);
}

uint32_t field_integer(Model *model, const cJSON *object, const char *name, uint32_t fallback) {
    const cJSON *item = field(object, name);
    if (item && is_integer(item))
        return (uint32_t)item->valuedouble;
    if (item)
        model_fail(model, "\"%s\" must be a whole number from 0 to %u", name, NONE - 1);
    return fallback;
}

uint32_t item_index(Model *model, const cJSON *item, Table table) {
    if (!is_integer(item))
        model_fail(model, "an index into \"%s\" must be a whole number, 0 or more", TABLE_NAMES[table]);
    else if (item->valuedouble >= model_count(model, table))
        model_fail(model, "%s[%.0f] does not exist: there are %u", TABLE_NAMES[table], item->valuedouble,
                   model_count(model, table));
    return model->failed ? NONE : (uint32_t)item->valuedouble;
}

uint32_t field_index(Model *model, const cJSON *object, const char *name, Table table) {
    const cJSON *item = field(object, name);
    return item ? item_index(model, item, table) : NONE;
}

uint32_t required_index(Model *model, const cJSON *object, const char *name, Table table) {
    if (!field(object, name))
        model_fail(model, "\"%s\" is missing", name);
    return field_index(model, object, name, table);
}

uint32_t field_choice(Model *model, const cJSON *object, const char *name, const char *const *choices) {
    const char *text = field_text(model, object, name, choices[0]);
    for (uint32_t i = 0; choices[i]; i++)
        if (strcmp(text, choices[i]) == 0)
            return i;
    model_fail(model, "\"%s\" has the unknown value \"%.40s\"", name, text);
    return 0;
}

const cJSON *field_target(Model *model, const cJSON *object, const char *name, Table table) {
    uint32_t index = field_index(model, object, name, table);
    return index == NONE ? NULL : model->tables[table][index];
}
