#include "settings/unreal_config.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/text.h"
#include "settings/device_profiles.h"
#include "settings/names.h"

#include <string.h>

enum { NO_LAYER = LAYER_COUNT };

// For a section such as [ShadowQuality@3]. The engine looks for those in its scalability files.
static int layer_of_tier_section(const IniEntry *entry) {
    if (text_starts_with(entry->name, GROUP_PREFIX) || strcmp(entry->kind, "Engine") == 0)
        return NO_LAYER;
    for (int group = 0; group < GROUP_COUNT; group++) {
        const char *name = group_variables[group] + strlen(GROUP_PREFIX);
        if (!text_starts_with(entry->section, name) || entry->section[strlen(name)] != '@')
            continue;
        int tier = tier_from_name(entry->section + strlen(name) + 1);
        return tier == NO_TIER ? NO_LAYER : (int)tier_section_layer(group, tier);
    }
    return NO_LAYER;
}

static int layer_of(const IniEntry *entry) {
    static const struct {
        const char *section;
        SettingLayer layer;
    } sections[] = {
        {"/Script/Engine.RendererSettings", LAYER_INI_PROJECT},
        {"/Script/Engine.RendererOverrideSettings", LAYER_INI_PROJECT},
        {"SystemSettings", LAYER_INI_SYSTEM},
        {"ConsoleVariables", LAYER_INI_SYSTEM},
        {"", LAYER_INI_SYSTEM},
        {"Startup", LAYER_INI_CONSOLE},
    };
    if (strcasecmp(entry->section, "ScalabilityGroups") == 0)
        return text_starts_with(entry->name, GROUP_PREFIX) ? LAYER_INI_PLAYER : NO_LAYER;
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (strcasecmp(entry->section, sections[i].section) == 0)
            return strcmp(entry->kind, "ConsoleVariables") == 0 ? LAYER_INI_CONSOLE : (int)sections[i].layer;
    return layer_of_tier_section(entry);
}

static bool assign(SettingLayers *layers, int layer, const IniEntry *entry, Error *error) {
    // A policy's file is found from the config file's folder, which `source` starts with.
    char *value =
        setting_text_is_file(entry->value) ? path_beside(entry->source, entry->value) : copy_text(entry->value);
    bool ok = setting_layers_assign(layers, (SettingLayer)layer, entry->name, value, entry->source, error);
    free(value);
    return ok;
}

static bool assign_sections(const IniEntry **entries, SettingLayers *layers, Error *error) {
    for (size_t i = 0; i < arrlenu(entries); i++) {
        const IniEntry *entry = entries[i];
        if (entry->in_cvars && text_ends_with(entry->section, INI_PROFILE_SUFFIX))
            continue;
        int layer = layer_of(entry);
        if (layer != NO_LAYER && !assign(layers, layer, entry, error))
            return false;
        if (layer == NO_LAYER && text_starts_with(entry->name, SETTING_PREFIX))
            warning("%s: %s is ignored under [%s] in this file", entry->source, entry->name, entry->section);
    }
    return true;
}

static bool assign_profiles(const IniEntry **entries, const char **chain, SettingLayers *layers, Error *error) {
    for (size_t depth = arrlenu(chain); depth-- > 0;)
        for (size_t i = 0; i < arrlenu(entries); i++)
            if (entries[i]->in_cvars && ini_entry_in_profile(entries[i], chain[depth]) &&
                !assign(layers, LAYER_INI_DEVICE_PROFILE, entries[i], error))
                return false;
    return true;
}

static bool merge_files(ConfigFile *files, const char *platform, const IniEntry ***entries, Error *error) {
    for (size_t i = 0; i < arrlenu(files); i++) {
        if (!config_file_counts_on(&files[i], platform))
            continue;
        if (!config_file_read(&files[i], error))
            return false;
        ini_file_merge(&files[i].ini, entries);
    }
    return true;
}

// A folder is the whole of a project's config, so what it leaves open is the engine's choice. A file is only a part.
static bool assume_tier(const char *const *paths, size_t path_count, SettingLayers *layers, Error *error) {
    for (size_t i = 0; i < path_count; i++)
        if (path_is_folder(paths[i]))
            return setting_layers_assign(layers, LAYER_ASSUMED, group_variables[SHADOW_GROUP], tier_names[ENGINE_TIER],
                                         "the engine's default", error);
    return true;
}

bool unreal_config_load(SettingLayers *layers, const char *const *paths, size_t path_count, const char *device_profile,
                        Error *error) {
    ConfigFile *files = NULL;
    DeviceProfile profile = {0};
    const IniEntry **entries = NULL;
    bool ok = config_files_find(paths, path_count, &files, error) &&
              device_profile_find(&profile, files, device_profile ? device_profile : DEFAULT_PLATFORM, error) &&
              merge_files(files, profile.platform, &entries, error) && assume_tier(paths, path_count, layers, error) &&
              assign_sections(entries, layers, error) && assign_profiles(entries, profile.chain, layers, error);
    arrfree(entries);
    arrfree(profile.chain);
    config_files_free(files);
    return ok;
}

// The strongest line that gives one of these names a value, if [SystemSettings] in DefaultEngine.ini may lose to it.
static const Assignment *strongest_rival(const SettingLayers *layers, const Assignment *values, int *layer) {
    for (*layer = LAYER_INI_CONSOLE; *layer >= LAYER_INI_SYSTEM; --*layer) {
        const Assignment *list = layers->assignments[*layer];
        for (size_t i = arrlenu(list); i-- > 0;)
            if (assignments_winner(values, list[i].name))
                return &list[i];
    }
    return NULL;
}

ConfigBlock unreal_config_block(const SettingLayers *layers, const char *device_profile, const Assignment *values) {
    int layer = 0;
    const Assignment *rival = strongest_rival(layers, values, &layer);
    ConfigBlock block = {.file = copy_text(rival ? rival->source : "DefaultEngine.ini")};
    if (rival)
        *strrchr(block.file, ':') = '\0'; // before the line's number
    size_t length = 0;
    FILE *stream = open_text_stream(&block.text, &length);
    bool in_profile = layer == LAYER_INI_DEVICE_PROFILE;
    if (in_profile)
        fprintf(stream, "[%s" INI_PROFILE_SUFFIX "]\n", device_profile ? device_profile : DEFAULT_PLATFORM);
    else
        fprintf(stream, "[%s]\n", layer == LAYER_INI_CONSOLE ? "Startup" : "SystemSettings");
    for (size_t i = 0; i < arrlenu(values); i++) {
        fprintf(stream, "%s%s=", in_profile ? "+CVars=" : "", values[i].name);
        text_write(stream, values[i].value, ESCAPE_TERMINAL);
        fputc('\n', stream);
    }
    fclose(stream);
    return block;
}

void config_block_free(ConfigBlock *block) {
    free(block->text);
    free(block->file);
}
