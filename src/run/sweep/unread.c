#include "run/sweep/unread.h"

#include "base/memory.h"
#include "base/text.h"
#include "features/policy/code.h"
#include "features/policy/file.h"
#include "settings/names.h"
#include "stats/run_list.h"

#include <string.h>

static void add_if_parameter(char ***names, SettingId chooser, const char *name) {
    SettingName found = setting_name_find(name);
    if (found.kind == NAME_PARAMETER && found.id == chooser)
        arrput(*names, copy_text(name));
}

// An stb_ds array of full names, in which one may stand twice.
static char **given_parameters(const SettingGrid *grid, const Assignment *base, SettingId chooser) {
    char **names = NULL;
    for (size_t i = 0; i < arrlenu(grid->axes); i++)
        add_if_parameter(&names, chooser, grid->axes[i].name);
    for (size_t i = 0; i < arrlenu(base); i++)
        add_if_parameter(&names, chooser, base[i].name);
    return names;
}

// Sets `has` for each name. A policy that does not load may have any, and its own runs will say what is wrong with it.
static void look_for_parameters(PolicyKind kind, const char *policy, char *const *names, bool *has) {
    const ShippedPolicy *shipped = policy_find_shipped(kind, policy);
    uint32_t *words = setting_text_is_file(policy) ? policy_file_load(policy, &(Error){0}) : NULL;
    Spirv code = shipped ? shipped->code : (Spirv){words, arrlenu(words)};
    PolicyTraits traits = code.words ? policy_traits(code) : (PolicyTraits){0};
    for (size_t i = 0; i < arrlenu(names); i++)
        has[i] = !code.words || policy_find_parameter(&traits, setting_name_find(names[i]).parameter);
    arrfree(words);
}

static void find_parameters(UnreadSetting **unread, const SettingGrid *grid, const Assignment *base, PolicyKind kind) {
    SettingId chooser = policy_setting(kind);
    const Axis *axis = grid_axis(grid, setting_table[chooser].name);
    char **names = axis ? given_parameters(grid, base, chooser) : NULL;
    if (!names)
        return;
    const char **policies = NULL;
    for (const cJSON *policy = axis->values->child; policy; policy = policy->next)
        arrput(policies, policy->valuestring);
    const Assignment *overridden = assignments_winner(base, axis->name); // the parameters may be meant for this one
    if (overridden)
        arrput(policies, overridden->value);
    size_t count = arrlenu(names), cells = arrlenu(policies) * count;
    bool *has = NEW_ARRAY(bool, cells), *any_has = NEW_ARRAY(bool, count);
    for (size_t i = 0; i < arrlenu(policies); i++)
        look_for_parameters(kind, policies[i], names, &has[i * count]);
    for (size_t i = 0; i < cells; i++)
        any_has[i % count] |= has[i];
    for (size_t i = 0; i < cells; i++)
        if (!has[i] && any_has[i % count])
            arrput(*unread, ((UnreadSetting){chooser, copy_text(policies[i / count]), copy_text(names[i % count])}));
    free(has);
    free(any_has);
    arrfree(policies);
    texts_free(names);
}

// Settings of their own that act as parameters: of the engine's policy alone, or of all the others.
static void find_settings(UnreadSetting **unread, const SettingGrid *grid) {
    static const struct {
        SettingId id, chooser;
        bool of_engine;
    } settings[] = {{SETTING_CACHE_ALLOCATE_VIA_LRU, SETTING_SIM_POLICY, true},
                    {SETTING_SIM_INVALIDATION_BUDGET, SETTING_SIM_INVALIDATION_POLICY, false}};
    for (size_t i = 0; i < COUNT_OF(settings); i++) {
        const SettingInfo *chooser = &setting_table[settings[i].chooser];
        const char *name = setting_table[settings[i].id].name;
        const Axis *policies = grid_axis(grid, name) ? grid_axis(grid, chooser->name) : NULL;
        for (const cJSON *policy = policies ? policies->values->child : NULL; policy; policy = policy->next)
            if (text_equal(policy->valuestring, chooser->initial) != settings[i].of_engine)
                arrput(*unread,
                       ((UnreadSetting){settings[i].chooser, copy_text(policy->valuestring), copy_text(name)}));
    }
}

UnreadSetting *unread_settings_find(const SettingGrid *grid, const SettingLayers *base) {
    UnreadSetting *unread = NULL;
    Assignment *assignments = setting_layers_flatten(base);
    for (PolicyKind kind = 0; kind < POLICY_KINDS; kind++)
        find_parameters(&unread, grid, assignments, kind);
    find_settings(&unread, grid);
    assignments_free(assignments);
    return unread;
}

void unread_settings_free(UnreadSetting *unread) {
    for (size_t i = 0; i < arrlenu(unread); i++) {
        free(unread[i].policy);
        free(unread[i].name);
    }
    arrfree(unread);
}

static bool applies_to(const UnreadSetting *unread, const cJSON *varied) {
    const cJSON *policy = cJSON_GetObjectItem(varied, setting_table[unread->chooser].name);
    return text_equal(cJSON_GetStringValue(policy), unread->policy);
}

// Of the configurations that differ only in what they do not read, the one with the first values stands for all.
cJSON **distinct_configurations(const SettingGrid *grid, const UnreadSetting *unread) {
    cJSON **configurations = NULL;
    for (size_t index = 0, count = grid_size(grid); index < count; index++) {
        cJSON *varied = grid_configuration(grid, index);
        bool is_first = true;
        for (size_t i = 0; i < arrlenu(unread); i++) {
            cJSON *value = applies_to(&unread[i], varied) ? cJSON_DetachItemFromObject(varied, unread[i].name) : NULL;
            is_first &= !value || cJSON_Compare(value, grid_axis(grid, unread[i].name)->values->child, true);
            cJSON_Delete(value);
        }
        if (is_first)
            arrput(configurations, varied);
        else
            cJSON_Delete(varied);
    }
    return configurations;
}

void configurations_free(cJSON **configurations) {
    for (size_t i = 0; i < arrlenu(configurations); i++)
        cJSON_Delete(configurations[i]);
    arrfree(configurations);
}

SettingLayers configuration_layers(const SettingLayers *base, const cJSON *varied, const UnreadSetting *unread) {
    SettingLayers layers = setting_layers_copy(base);
    for (const cJSON *item = varied->child; item; item = item->next) {
        char *value = setting_value_text(varied, item->string);
        setting_layers_assign(&layers, LAYER_VARY, item->string, value, "--vary", &(Error){0}); // checked when parsed
        free(value);
    }
    for (size_t i = 0; i < arrlenu(unread); i++)
        if (applies_to(&unread[i], varied))
            setting_layers_remove(&layers, unread[i].name);
    return layers;
}
