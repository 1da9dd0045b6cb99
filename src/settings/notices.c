#include "settings/notices.h"

#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"

static bool is_unsimulated_change(const Assignment *flat, const Assignment *assignment) {
    const UnsimulatedVariable *variable = setting_name_find(assignment->name).unsimulated;
    return variable && assignments_winner(flat, assignment->name) == assignment &&
           !unsimulated_is_default(variable, assignment->value);
}

// A command resolves its settings again for each configuration, replay and `set` event.
static bool is_news(const char *subject) {
    static struct {
        char *key;
        bool value;
    } * told;
    if (!told)
        sh_new_strdup(told);
    bool news = shgeti(told, subject) < 0;
    shput(told, subject, true);
    return news;
}

// What a sweep varies is no surprise to its user.
static bool needs_telling(const SettingLayers *layers, const char *name) {
    return !assignments_winner(layers->assignments[LAYER_VARY], name) && is_news(name);
}

void setting_name_warn(const char *name, const char *source) {
    char *subject = format_text("%s: %s", source, name);
    if (is_news(subject))
        warning("%s: unknown setting %s is ignored%s", source, name, suggestion(setting_name_nearest(name)).text);
    free(subject);
}

void setting_layers_warn_if_off(const SettingLayers *layers) {
    Assignment *flat = setting_layers_flatten(layers);
    for (size_t i = 0; i < SHADOW_SWITCH_COUNT; i++) {
        const SettingInfo *info = &setting_table[shadow_switches[i]];
        const Assignment *winner = assignments_winner(flat, info->name);
        if (winner && assignment_is_zero(winner) && needs_telling(layers, info->name))
            warning("%s: %s=0 turns virtual shadow maps off, so there are no pages; --set %s=%s overrides it",
                    winner->source, info->name, setting_name_short(info->name), info->initial);
    }
    assignments_free(flat);
}

void setting_layers_warn(const SettingLayers *layers) {
    setting_layers_warn_if_off(layers);
    Assignment *flat = setting_layers_flatten(layers);
    for (size_t i = 0; i < arrlenu(flat); i++)
        if (is_unsimulated_change(flat, &flat[i]) && needs_telling(layers, flat[i].name))
            warning("%s: %s=%s is not simulated, so the figures do not show its effect", flat[i].source, flat[i].name,
                    flat[i].value);
    assignments_free(flat);
}

void setting_layers_write_unsimulated(const SettingLayers *layers, JsonWriter *json, const char *key) {
    Assignment *flat = setting_layers_flatten(layers);
    json_begin_object(json, key);
    for (size_t i = 0; i < arrlenu(flat); i++) {
        if (!is_unsimulated_change(flat, &flat[i]))
            continue;
        SettingEntry entry = assignment_entry(&flat[i]);
        setting_entry_write_json(&entry, json, entry.name);
    }
    json_end_object(json);
    assignments_free(flat);
}

void setting_layers_warn_of_idle_tiers(const SettingLayers *layers, const Settings *settings) {
    const Assignment *idle = NULL;
    for (int tier = 0; !idle && tier < TIER_COUNT; tier++)
        idle = layers->assignments[tier_section_layer(SHADOW_GROUP, tier)];
    if (idle && settings_int(settings, SETTING_SHADOW_QUALITY) == NO_TIER)
        warning("%s: no tier is chosen, so no [ShadowQuality@N] section applies; use --quality", idle->source);
}
