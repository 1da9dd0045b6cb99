#include "settings/settings.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"
#include "settings/tiers.h"

#include <assert.h>
#include <math.h>
#include <string.h>

enum { KEEPS, RESETS };

const SettingInfo setting_table[SETTING_COUNT] = {
#define SETTING(id, name, type, minimum, maximum, initial, cache, help) \
    {name, initial, help, minimum, maximum, SETTING_TYPE_##type, cache},
#include "settings/settings.def"
#undef SETTING
};

static const SettingId policy_ids[TEXT_SETTING_COUNT] = {SETTING_SIM_POLICY, SETTING_SIM_INVALIDATION_POLICY,
                                                         SETTING_SIM_LIGHT_POLICY, SETTING_SIM_RESOLUTION_POLICY};

static size_t policy_index(SettingId id) {
    size_t index = 0;
    while (index + 1 < TEXT_SETTING_COUNT && policy_ids[index] != id)
        index++;
    assert(policy_ids[index] == id);
    return index;
}

const char *settings_text(const Settings *settings, SettingId id) {
    return settings->policies[policy_index(id)].text;
}

const PolicyParameter *settings_parameters(const Settings *settings, SettingId id, size_t *count) {
    *count = settings->policies[policy_index(id)].parameter_count;
    return settings->policies[policy_index(id)].parameters;
}

// `parameter_count` if there is none of that name.
static size_t find_parameter(const PolicySetting *policy, const char *name) {
    size_t index = 0;
    while (index < policy->parameter_count && strcasecmp(policy->parameters[index].name, name) != 0)
        index++;
    return index;
}

double settings_parameter(const Settings *settings, SettingId id, const char *name, double fallback) {
    const PolicySetting *policy = &settings->policies[policy_index(id)];
    size_t index = find_parameter(policy, name);
    return index < policy->parameter_count ? policy->parameters[index].value : fallback;
}

bool setting_text_is_file(const char *text) {
    return text_ends_with(text, ".glsl") || text_ends_with(text, ".spv");
}

const SettingId shadow_switches[SHADOW_SWITCH_COUNT] = {SETTING_ENABLE, SETTING_DYNAMIC_SHADOW_QUALITY};

bool settings_shadows_on(const Settings *settings) {
    for (size_t i = 0; i < SHADOW_SWITCH_COUNT; i++)
        if (!settings_int(settings, shadow_switches[i]))
            return false;
    return true;
}

Settings settings_defaults(void) {
    Settings settings = {0};
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (setting_table[id].type == SETTING_TYPE_TEXT)
            snprintf(settings.policies[policy_index(id)].text, MAX_SETTING_TEXT, "%s", setting_table[id].initial);
        else
            settings.numbers[id] = strtod(setting_table[id].initial, NULL);
    }
    return settings;
}

bool setting_parse_number(const char *value, double *number) {
    static const char *const truth_words[] = {"false", "true", "off", "on", "no", "yes"};
    for (size_t i = 0; i < COUNT_OF(truth_words); i++) {
        if (strcasecmp(value, truth_words[i]) == 0) {
            *number = (double)(i % 2);
            return true;
        }
    }
    char *digits = format_text("%.*s", (int)strlen(value) - text_ends_with(value, "f"), value);
    bool ok = text_to_number(digits, number);
    free(digits);
    return ok;
}

static bool assign_number(Settings *settings, SettingId id, const char *value, Error *error) {
    const SettingInfo *info = &setting_table[id];
    bool whole = info->type == SETTING_TYPE_INTEGER;
    double number = id == SETTING_SHADOW_QUALITY ? tier_from_name(value) : NO_TIER;
    bool parsed = number != NO_TIER || setting_parse_number(value, &number);
    // Real projects have this: it leaves the choice to the engine's default.
    if (id == SETTING_SCREEN_PERCENTAGE && number == 0)
        number = settings_real(settings, SETTING_SCREEN_PERCENTAGE_DEFAULT);
    if (!parsed || number < info->minimum || number > info->maximum || (whole && number != floor(number)))
        return fail_input(error, "%s takes a %snumber from %s to %s, not '%s'", info->name, whole ? "whole " : "",
                          number_text(info->minimum).text, number_text(info->maximum).text, value);
    settings->numbers[id] = number;
    return true;
}

static bool assign_text(Settings *settings, SettingId id, const char *value, Error *error) {
    if (!*value || strlen(value) >= MAX_SETTING_TEXT)
        return fail_input(error, "%s takes a name or a path of 1 to %d bytes", setting_table[id].name,
                          MAX_SETTING_TEXT - 1);
    snprintf(settings->policies[policy_index(id)].text, MAX_SETTING_TEXT, "%s", value);
    return true;
}

static bool assign_parameter(Settings *settings, const SettingName *name, const char *value, Error *error) {
    PolicySetting *policy = &settings->policies[policy_index(name->id)];
    size_t index = find_parameter(policy, name->parameter);
    double number = 0;
    if (!setting_parse_number(value, &number))
        return fail_input(error, "%s takes a number, not '%s'", name->full, value);
    if (index == MAX_POLICY_PARAMETERS || strlen(name->parameter) >= MAX_PARAMETER_NAME)
        return fail_input(error, "%s: a policy has at most %d parameters, with names of at most %d bytes", name->full,
                          MAX_POLICY_PARAMETERS, MAX_PARAMETER_NAME - 1);
    policy->parameter_count += index == policy->parameter_count;
    policy->parameters[index].value = number;
    snprintf(policy->parameters[index].name, MAX_PARAMETER_NAME, "%s", name->parameter);
    return true;
}

bool settings_assign(Settings *settings, const char *name, const char *value, Error *error) {
    SettingName found = setting_name_find(name);
    if (found.kind == NAME_UNKNOWN)
        return fail_input(error, "unknown setting %s%s", name, suggestion(setting_name_nearest(name)).text);
    if (found.kind == NAME_UNSIMULATED)
        return true;
    if (found.kind == NAME_PARAMETER)
        return assign_parameter(settings, &found, value, error);
    if (setting_table[found.id].type == SETTING_TYPE_TEXT)
        return assign_text(settings, found.id, value, error);
    return assign_number(settings, found.id, value, error);
}

bool settings_check(const Settings *settings, Error *error) {
    int first = settings_int(settings, SETTING_CLIPMAP_FIRST_LEVEL);
    int last = settings_int(settings, SETTING_CLIPMAP_LAST_LEVEL);
    return first <= last || fail_input(error, "Clipmap.FirstLevel (%d) is above Clipmap.LastLevel (%d)", first, last);
}

static bool same_policy(const PolicySetting *a, const PolicySetting *b) {
    bool same = strcmp(a->text, b->text) == 0 && a->parameter_count == b->parameter_count;
    for (size_t i = 0; same && i < a->parameter_count; i++) {
        size_t index = find_parameter(b, a->parameters[i].name);
        same = index < b->parameter_count && b->parameters[index].value == a->parameters[i].value;
    }
    return same;
}

bool settings_reset_cache(const Settings *before, const Settings *after) {
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        bool same = setting_table[id].type == SETTING_TYPE_TEXT
                        ? same_policy(&before->policies[policy_index(id)], &after->policies[policy_index(id)])
                        : before->numbers[id] == after->numbers[id];
        if (!same && setting_table[id].resets_cache)
            return true;
    }
    return settings_shadows_on(before) != settings_shadows_on(after);
}

bool settings_entry(const Settings *settings, size_t index, SettingEntry *entry) {
    if (index < SETTING_COUNT) {
        bool is_text = setting_table[index].type == SETTING_TYPE_TEXT;
        *entry = (SettingEntry){.text = is_text ? settings_text(settings, (SettingId)index) : NULL,
                                .number = settings->numbers[index]};
        snprintf(entry->name, sizeof entry->name, "%s", setting_table[index].name);
        return true;
    }
    index -= SETTING_COUNT;
    for (size_t i = 0; i < TEXT_SETTING_COUNT; i++) {
        const PolicySetting *policy = &settings->policies[i];
        if (index < policy->parameter_count) {
            *entry = (SettingEntry){.number = policy->parameters[index].value};
            snprintf(entry->name, sizeof entry->name, "%s.%s", setting_table[policy_ids[i]].name,
                     policy->parameters[index].name);
            return true;
        }
        index -= policy->parameter_count;
    }
    return false;
}

void setting_entry_write_json(const SettingEntry *entry, JsonWriter *json, const char *key) {
    if (entry->text)
        json_write_text(json, key, entry->text);
    else
        json_write_number(json, key, entry->number);
}

void settings_write_json(const Settings *settings, JsonWriter *json, const char *key) {
    json_begin_object(json, key);
    SettingEntry entry;
    for (size_t i = 0; settings_entry(settings, i, &entry); i++)
        setting_entry_write_json(&entry, json, entry.name);
    json_end_object(json);
}
