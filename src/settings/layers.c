#include "settings/layers.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"

#include <string.h>

enum { MAX_NAMES_IN_LAYER = 1000 };

static void append(Assignment **list, const char *name, const char *value, const char *source) {
    arrput(*list, ((Assignment){copy_text(name), copy_text(value), copy_text(source)}));
}

static void free_assignment(Assignment *assignment) {
    free(assignment->name);
    free(assignment->value);
    free(assignment->source);
}

void assignments_free(Assignment *assignments) {
    for (size_t i = 0; i < arrlenu(assignments); i++)
        free_assignment(&assignments[i]);
    arrfree(assignments);
}

SettingLayers setting_layers_copy(const SettingLayers *layers) {
    SettingLayers copy = {0};
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        const Assignment *list = layers->assignments[layer];
        for (size_t i = 0; i < arrlenu(list); i++)
            append(&copy.assignments[layer], list[i].name, list[i].value, list[i].source);
    }
    return copy;
}

void setting_layers_free(SettingLayers *layers) {
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        assignments_free(layers->assignments[layer]);
    *layers = (SettingLayers){0};
}

static Assignment *find(Assignment *list, const char *name) {
    for (size_t i = 0; i < arrlenu(list); i++)
        if (strcasecmp(list[i].name, name) == 0)
            return &list[i];
    return NULL;
}

// A layer holds each name once, so a trace that sets something in every frame does not make it grow.
static bool store(Assignment **list, const char *name, const char *value, const char *source, Error *error) {
    Assignment *earlier = find(*list, name);
    if (earlier) {
        size_t index = (size_t)(earlier - *list);
        free_assignment(earlier);
        arrdel(*list, index);
    }
    if (arrlenu(*list) == MAX_NAMES_IN_LAYER)
        return fail_input(error, "%s: more than %d different names of settings", source, MAX_NAMES_IN_LAYER);
    append(list, name, value, source);
    return true;
}

static bool is_meant_for_us(const char *name) {
    bool of_the_engine = text_starts_with(name, "r.") || text_starts_with(name, "sg.");
    return setting_name_concerns_us(name) || (!of_the_engine && setting_name_nearest(name));
}

static bool is_tier_section(int layer) {
    return layer >= LAYER_INI_TIER && layer < LAYER_INI_PROJECT;
}

bool setting_layers_assign(SettingLayers *layers, SettingLayer layer, const char *name, const char *value,
                           const char *source, Error *error) {
    Assignment **list = &layers->assignments[layer];
    SettingName found = setting_name_find(name);
    if (found.kind == NAME_UNKNOWN && layer == LAYER_TRACE) {
        if (find(*list, name) || !is_meant_for_us(name))
            return true;
        setting_name_warn(name, source);
        return store(list, name, value, source, error); // only so as to warn once
    }
    // A trace may come from anyone, and a policy's file is code that would run on the device.
    if (layer == LAYER_TRACE && found.kind == NAME_SETTING && setting_text_is_file(value))
        return fail_input(error, "%s: a trace may not name a file for %s; use --set or a config file", source,
                          found.full);
    // A bad value under a tier that is not in use harms nothing, so resolving checks those.
    Settings trial = {0};
    if (!is_tier_section(layer) && !settings_assign(&trial, name, value, error))
        return fail_within(error, "%s", source);
    return store(list, found.full, value, source, error);
}

bool setting_layers_assign_pair(SettingLayers *layers, SettingLayer layer, const char *pair, const char *source,
                                Error *error) {
    char *name = copy_text(pair);
    char *value = name;
    strsep(&value, "=");
    bool ok = value ? setting_layers_assign(layers, layer, text_trim(name), text_trim(value), source, error)
                    : fail_input(error, "%s takes NAME=VALUE, not '%s'", source, pair);
    free(name);
    return ok;
}

static const Assignment *tier_choice(const SettingLayers *layers, int layer) {
    return find(layers->assignments[layer], setting_table[SETTING_SHADOW_QUALITY].name);
}

static int tier_of(const Assignment *choice) {
    Settings trial = {0};
    Error unused;
    bool valid = choice && settings_assign(&trial, choice->name, choice->value, &unused);
    return valid ? settings_int(&trial, SETTING_SHADOW_QUALITY) : NO_TIER;
}

// Leaves out the names that the choice's own source sets among `siblings`.
static void append_tier(Assignment **flat, const Assignment *choice, Assignment *siblings) {
    int tier = tier_of(choice);
    if (tier == NO_TIER)
        return;
    char *source = format_text("%s (%s tier)", choice->source, tier_names[tier]);
    for (size_t i = 0; i < TIER_SETTING_COUNT; i++) {
        const char *name = setting_table[tier_settings[i].id].name;
        const Assignment *own = find(siblings, name);
        if (!own || strcmp(own->source, choice->source) != 0)
            append(flat, name, tier_settings[i].values[tier], source);
    }
    free(source);
}

Assignment *setting_layers_flatten(const SettingLayers *layers) {
    const Assignment *trace_choice = tier_choice(layers, LAYER_TRACE);
    const Assignment *choice = NULL;
    for (int layer = LAYER_COUNT; !choice && layer-- > 0;)
        choice = tier_choice(layers, layer);
    int tier = tier_of(choice);
    Assignment *flat = NULL;
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        if (is_tier_section(layer) && layer != LAYER_INI_TIER + tier)
            continue;
        if (layer == LAYER_QUALITY && choice != trace_choice)
            append_tier(&flat, choice, NULL);
        Assignment *list = layers->assignments[layer];
        for (size_t i = 0; i < arrlenu(list); i++) {
            if (setting_name_find(list[i].name).kind != NAME_UNKNOWN)
                append(&flat, list[i].name, list[i].value, list[i].source);
            if (&list[i] == trace_choice)
                append_tier(&flat, trace_choice, list);
        }
    }
    return flat;
}

bool setting_layers_resolve(const SettingLayers *layers, Settings *settings, Error *error) {
    Settings resolved = settings_defaults();
    Assignment *flat = setting_layers_flatten(layers);
    bool ok = true;
    for (size_t i = 0; ok && i < arrlenu(flat); i++)
        ok = settings_assign(&resolved, flat[i].name, flat[i].value, error) || fail_within(error, "%s", flat[i].source);
    assignments_free(flat);
    if (!ok || !settings_check(&resolved, error))
        return false;
    *settings = resolved;
    return true;
}
