#include "settings/layers.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"
#include "settings/notices.h"
#include "settings/resolution.h"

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
    SettingLayers copy = {.output_rows = layers->output_rows};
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

const Assignment *assignments_winner(const Assignment *assignments, const char *name) {
    for (size_t i = arrlenu(assignments); i-- > 0;)
        if (strcasecmp(assignments[i].name, name) == 0)
            return &assignments[i];
    return NULL;
}

SettingEntry assignment_entry(const Assignment *assignment) {
    SettingEntry entry = {0};
    entry.text = setting_parse_number(assignment->value, &entry.number) ? NULL : assignment->value;
    snprintf(entry.name, sizeof entry.name, "%s", assignment->name);
    return entry;
}

bool assignment_is_zero(const Assignment *assignment) {
    SettingEntry entry = assignment_entry(assignment);
    return !entry.text && entry.number == 0;
}

static void remove_from(Assignment **list, const char *name) {
    const Assignment *found = assignments_winner(*list, name);
    if (!found)
        return;
    size_t index = (size_t)(found - *list);
    free_assignment(&(*list)[index]);
    arrdel(*list, index);
}

void setting_layers_remove(SettingLayers *layers, const char *name) {
    for (int layer = 0; layer < LAYER_COUNT; layer++)
        remove_from(&layers->assignments[layer], name);
}

// A layer holds each name once, so a trace that sets something in every frame does not make it grow.
static bool store(Assignment **list, const char *name, const char *value, const char *source, Error *error) {
    remove_from(list, name);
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
        if (assignments_winner(*list, name) || !is_meant_for_us(name))
            return true;
        setting_name_warn(name, source);
        return store(list, name, value, source, error); // only so as to warn once
    }
    // A trace may come from anyone, and a policy's file is code that would run on the device.
    if (layer == LAYER_TRACE && found.kind == NAME_SETTING && setting_text_is_file(value))
        return fail_input(error, "%s: a trace may not name a file for %s; use --set or a config file", source,
                          found.full);
    // A bad value under a tier that is not in use harms nothing, so resolving checks those.
    Settings trial = settings_defaults();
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

// The strongest assignment to a variable such as sg.ShadowQuality, which stands for the values of others.
typedef struct {
    const Assignment *assignment; // NULL if there is none
    int layer;
} Choice;

static Choice choice_of(const SettingLayers *layers, const char *name) {
    Choice choice = {.layer = LAYER_COUNT};
    while (!choice.assignment && choice.layer > 0)
        choice.assignment = assignments_winner(layers->assignments[--choice.layer], name);
    return choice;
}

static int tier_of(const SettingLayers *layers, int group) {
    const Assignment *choice = choice_of(layers, group_variables[group]).assignment;
    if (!choice)
        return group == SHADOW_GROUP ? NO_TIER : ENGINE_TIER;
    SettingEntry entry = assignment_entry(choice);
    return tier_from_name(entry.text ? entry.text : number_text(entry.number).text);
}

// A trace's choice spares the names that its own line sets.
static void append_implied(Assignment **flat, const SettingLayers *layers, Choice choice, SettingId id,
                           const char *value, const char *reason) {
    const Assignment *own = assignments_winner(layers->assignments[LAYER_TRACE], setting_table[id].name);
    if (choice.layer == LAYER_TRACE && own && strcmp(own->source, choice.assignment->source) == 0)
        return;
    char *source = format_text("%s (%s)", choice.assignment->source, reason);
    append(flat, setting_table[id].name, value, source);
    free(source);
}

static void append_tier(Assignment **flat, const SettingLayers *layers, Choice choice) {
    int tier = tier_of(layers, SHADOW_GROUP);
    if (tier == NO_TIER)
        return;
    char *reason = format_text("%s tier", tier_names[tier]);
    for (const TierSetting *row = tier_settings; row < tier_settings + TIER_SETTING_COUNT; row++)
        append_implied(flat, layers, choice, row->id, row->values[tier], reason);
    free(reason);
}

static void append_resolution_quality(Assignment **flat, const SettingLayers *layers, Choice choice) {
    const Assignment *quality = choice.assignment;
    if (!assignment_is_zero(quality))
        append_implied(flat, layers, choice, SETTING_SCREEN_PERCENTAGE, quality->value, quality->name);
}

// What the choices imply, if its place is here: after `previous`, or with NULL at the start of LAYER_QUALITY.
static void append_choices(Assignment **flat, const SettingLayers *layers, const Assignment *previous) {
    static const struct {
        SettingId id;
        void (*append)(Assignment **flat, const SettingLayers *layers, Choice choice);
    } kinds[] = {{SETTING_SHADOW_QUALITY, append_tier}, {SETTING_RESOLUTION_QUALITY, append_resolution_quality}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        Choice choice = choice_of(layers, setting_table[kinds[i].id].name);
        if (choice.assignment && (previous ? choice.assignment == previous : choice.layer > LAYER_TRACE))
            kinds[i].append(flat, layers, choice);
    }
}

static void append_layer(Assignment **flat, const SettingLayers *layers, int layer) {
    const Assignment *list = layers->assignments[layer];
    if (layer == LAYER_QUALITY)
        append_choices(flat, layers, NULL);
    for (size_t i = 0; i < arrlenu(list); i++) {
        if (setting_name_find(list[i].name).kind != NAME_UNKNOWN)
            append(flat, list[i].name, list[i].value, list[i].source);
        if (layer <= LAYER_TRACE)
            append_choices(flat, layers, &list[i]);
    }
}

// The sections of an assumed tier rank as low as it does.
static void append_tier_sections(Assignment **flat, const SettingLayers *layers, bool assumed) {
    for (int group = 0; group < GROUP_COUNT; group++) {
        int tier = tier_of(layers, group);
        if (tier != NO_TIER && assumed == (choice_of(layers, group_variables[group]).layer == LAYER_ASSUMED))
            append_layer(flat, layers, tier_section_layer(group, tier));
    }
}

static bool assign_all(const Assignment *flat, Settings *settings, Error *error) {
    *settings = settings_defaults();
    for (size_t i = 0; i < arrlenu(flat); i++)
        if (!settings_assign(settings, flat[i].name, flat[i].value, error))
            return fail_within(error, "%s", flat[i].source);
    return true;
}

static void append_percentage(Assignment **flat, SettingId cause, double percentage) {
    const Assignment *assignment = assignments_winner(*flat, setting_table[cause].name);
    if (!assignment)
        return;
    char *source = format_text("%s (%s)", assignment->source, assignment->name);
    append(flat, setting_table[SETTING_SCREEN_PERCENTAGE].name, number_text(percentage).text, source);
    free(source);
}

// Ends the list with the r.ScreenPercentage that its default and its limits give, so nothing else need read those.
static void append_resolution(Assignment **flat, uint32_t output_rows) {
    Settings settings;
    if (!assign_all(*flat, &settings, &(Error){0}))
        return; // resolving reports it
    const Assignment *given = assignments_winner(*flat, setting_table[SETTING_SCREEN_PERCENTAGE].name);
    double *percentage = &settings.numbers[SETTING_SCREEN_PERCENTAGE];
    if (!given || assignment_is_zero(given)) {
        *percentage = settings_real(&settings, SETTING_SCREEN_PERCENTAGE_DEFAULT);
        append_percentage(flat, SETTING_SCREEN_PERCENTAGE_DEFAULT, *percentage);
    }
    SettingId limit = SETTING_COUNT;
    if (output_rows && resolution_limit(&settings, output_rows, percentage, &limit))
        append_percentage(flat, limit, *percentage);
}

Assignment *setting_layers_flatten(const SettingLayers *layers) {
    Assignment *flat = NULL;
    for (int layer = 0; layer < LAYER_COUNT; layer++) {
        if (!is_tier_section(layer))
            append_layer(&flat, layers, layer);
        if (layer == LAYER_ASSUMED || layer == LAYER_QUALITY)
            append_tier_sections(&flat, layers, layer == LAYER_ASSUMED);
    }
    append_resolution(&flat, layers->output_rows);
    return flat;
}

bool setting_layers_resolve(const SettingLayers *layers, Settings *settings, Error *error) {
    Settings resolved;
    Assignment *flat = setting_layers_flatten(layers);
    bool ok = assign_all(flat, &resolved, error) && settings_check(&resolved, error);
    assignments_free(flat);
    if (ok)
        *settings = resolved;
    return ok;
}
