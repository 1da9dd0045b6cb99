#include "run/sweep/grid.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"
#include "stats/run_list.h"
#include "stats/writer.h"

#include <ctype.h>
#include <string.h>
#include <xxhash.h>

enum { MAX_NAME_BYTES = 160 };

// The value as the settings hold it, so that `epic` and `3` are one, as are `lru` and `LRU`.
static cJSON *parse_value(const SettingName *name, const char *text, Error *error) {
    Settings trial = {0};
    if (!settings_assign(&trial, name->full, text, error))
        return NULL;
    if (name->kind == NAME_PARAMETER)
        return cJSON_CreateNumber(settings_parameter(&trial, name->id, name->parameter, 0));
    if (name->kind == NAME_SETTING && setting_table[name->id].type != SETTING_TYPE_TEXT)
        return cJSON_CreateNumber(settings_real(&trial, name->id));
    cJSON *value = cJSON_CreateString(text);
    for (char *c = value->valuestring; *c && name->kind == NAME_SETTING && !setting_text_is_file(text); c++)
        *c = (char)tolower((unsigned char)*c);
    return value;
}

static void add_once(cJSON *values, cJSON *value) {
    for (const cJSON *other = values->child; other; other = other->next) {
        if (cJSON_Compare(other, value, true)) {
            cJSON_Delete(value);
            return;
        }
    }
    cJSON_AddItemToArray(values, value);
}

const Axis *grid_axis(const SettingGrid *grid, const char *name) {
    for (size_t i = 0; i < arrlenu(grid->axes); i++)
        if (strcasecmp(grid->axes[i].name, name) == 0)
            return &grid->axes[i];
    return NULL;
}

static bool add_axis(SettingGrid *grid, const char *typed_name, char *list, Error *error) {
    SettingName name = setting_name_find(typed_name);
    if (name.kind == NAME_UNKNOWN)
        return fail_input(error, "unknown setting %s%s", typed_name, suggestion(setting_name_nearest(typed_name)).text);
    if (name.kind == NAME_UNSIMULATED)
        warning("%s changes nothing that is simulated", name.full);
    if (grid_axis(grid, name.full))
        return fail_input(error, "%s is varied twice; give all its values in one list", name.full);
    arrput(grid->axes, ((Axis){copy_text(name.full), cJSON_CreateArray()}));
    while (list) {
        cJSON *value = parse_value(&name, text_trim(strsep(&list, ",")), error);
        if (!value)
            return false;
        add_once(arrlast(grid->axes).values, value);
        if (grid_size(grid) > MAX_SWEEP_RUNS)
            return fail_input(error, "more configurations than the limit of %d", MAX_SWEEP_RUNS);
    }
    return true;
}

bool grid_add_axis(SettingGrid *grid, const char *text, Error *error) {
    char *name = copy_text(text);
    char *list = name;
    strsep(&list, "=");
    bool ok = list ? add_axis(grid, text_trim(name), list, error) : fail_input(error, "'%s' is not NAME=a,b,c", text);
    free(name);
    return ok;
}

void grid_drop_last_axis(SettingGrid *grid) {
    Axis axis = arrpop(grid->axes);
    free(axis.name);
    cJSON_Delete(axis.values);
}

void grid_free(SettingGrid *grid) {
    while (arrlenu(grid->axes))
        grid_drop_last_axis(grid);
    arrfree(grid->axes);
}

size_t grid_size(const SettingGrid *grid) {
    size_t size = 1;
    for (size_t i = 0; i < arrlenu(grid->axes); i++)
        size *= (size_t)cJSON_GetArraySize(grid->axes[i].values);
    return size;
}

cJSON *grid_configuration(const SettingGrid *grid, size_t index) {
    cJSON *varied = cJSON_CreateObject();
    size_t stride = grid_size(grid);
    for (size_t i = 0; i < arrlenu(grid->axes); i++) {
        const Axis *axis = &grid->axes[i];
        stride /= (size_t)cJSON_GetArraySize(axis->values);
        const cJSON *value = cJSON_GetArrayItem(axis->values, (int)(index / stride));
        cJSON_AddItemToObject(varied, axis->name, cJSON_Duplicate(value, false));
        index %= stride;
    }
    return varied;
}

void configuration_write_json(const cJSON *varied, JsonWriter *json, const char *key) {
    json_begin_object(json, key);
    for (const cJSON *item = varied->child; item; item = item->next) {
        if (cJSON_IsString(item))
            json_write_text(json, item->string, item->valuestring);
        else
            json_write_number(json, item->string, item->valuedouble);
    }
    json_end_object(json);
}

static char *with_hash(char *name, const char *source) {
    char *hashed = format_text("%.*s-%08x", MAX_NAME_BYTES, name, (unsigned)XXH3_64bits(source, strlen(source)));
    free(name);
    return hashed;
}

// Where anything had to change, a hash of the original keeps names apart.
static char *safe_name(const char *text) {
    char *name = copy_text(text);
    for (char *c = name; *c; c++)
        if (!isalnum((unsigned char)*c) && (c == name || !strchr("._+-=,", *c)))
            *c = '_';
    return *name && strlen(name) <= MAX_NAME_BYTES && strcmp(name, text) == 0 ? name : with_hash(name, text);
}

char *configuration_text(const cJSON *varied) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_text_stream(&text, &length);
    for (const cJSON *item = varied->child; item; item = item->next) {
        char *value = setting_value_text(varied, item->string);
        fprintf(stream, "%s=%s%s", setting_name_short(item->string), value, item->next ? "," : "");
        free(value);
    }
    fclose(stream);
    return text;
}

char *configuration_file_name(const cJSON *varied) {
    char *text = configuration_text(varied), *name = safe_name(*text ? text : "default");
    free(text);
    return name;
}

static int compare_ignoring_case(const void *a, const void *b) {
    return strcasecmp(**(char **const *)a, **(char **const *)b);
}

// Ignores case, as some file systems do. The caller frees the result.
static bool *find_clashes(char **names) {
    size_t count = arrlenu(names);
    char ***sorted = NEW_ARRAY(char **, count);
    for (size_t i = 0; i < count; i++)
        sorted[i] = &names[i];
    qsort(sorted, count, sizeof *sorted, compare_ignoring_case);
    bool *clashes = NEW_ARRAY(bool, count);
    for (size_t i = 1; i < count; i++)
        if (compare_ignoring_case(&sorted[i - 1], &sorted[i]) == 0)
            clashes[sorted[i - 1] - names] = clashes[sorted[i] - names] = true;
    free(sorted);
    return clashes;
}

static char *with_parent(char *name, const char *path) {
    const char *end = strrchr(path, '/');
    if (!end)
        return name;
    const char *start = end;
    while (start > path && start[-1] != '/')
        start--;
    char *joined = format_text("%.*s-%s", (int)(end - start), start, name);
    free(name);
    name = safe_name(joined);
    free(joined);
    return name;
}

char **trace_folder_names(const char *const *paths, size_t count) {
    char **names = NULL;
    for (size_t i = 0; i < count; i++) {
        char *name = stats_name_of_trace(paths[i]);
        arrput(names, safe_name(name));
        free(name);
    }
    char *(*const remedies[])(char *name, const char *path) = {with_parent, with_hash};
    for (size_t step = 0; step < COUNT_OF(remedies); step++) {
        bool *clashes = find_clashes(names);
        for (size_t i = 0; i < count; i++)
            if (clashes[i])
                names[i] = remedies[step](names[i], paths[i]);
        free(clashes);
    }
    return names;
}
