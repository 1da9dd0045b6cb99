#include "settings/unreal_config.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/text.h"
#include "settings/ini_file.h"
#include "settings/names.h"

#include <string.h>

enum { MAX_PROFILE_DEPTH = 64, NO_LAYER = LAYER_COUNT };

typedef struct {
    IniFiles files;
    char **platform_files; // in subfolders: they count only if the device profile descends from that platform
    char **chain;          // the chosen device profile, then its ancestors
} Config;

static bool is_kind(const char *path, const char *kind) {
    return strcmp(ini_file_kind(path), kind) == 0;
}

// The order of the alphabet is the engine's order, Base before Default. Platforms' folders follow.
static bool read_folder(Config *config, const char *folder, Error *error) {
    char **names = NULL;
    bool ok = folder_list(folder, 2, &names, error);
    size_t found = 0;
    for (int nested = 0; nested <= 1; nested++) {
        for (size_t i = 0; ok && i < arrlenu(names); i++) {
            if ((strchr(names[i], '/') != NULL) != nested || is_kind(names[i], ""))
                continue;
            found++;
            char *path = path_join(folder, names[i]);
            if (nested && !is_kind(path, "DeviceProfiles"))
                arrput(config->platform_files, copy_text(path));
            else
                ok = ini_files_read(&config->files, path, error);
            free(path);
        }
    }
    texts_free(names);
    if (ok && found == 0)
        return fail_input(error, "%s has no config file such as DefaultEngine.ini; give --ini the file itself", folder);
    return ok;
}

static bool read_path(Config *config, const char *path, Error *error) {
    if (!path_is_folder(path))
        return ini_files_read(&config->files, path, error);
    char *inner = path_join(path, "Config");
    bool ok = read_folder(config, path_is_folder(inner) ? inner : path, error);
    free(inner);
    return ok;
}

static bool in_profile(const IniEntry *entry, const char *profile) {
    return text_starts_with(entry->section, profile) &&
           strcasecmp(entry->section + strlen(profile), INI_PROFILE_SUFFIX) == 0;
}

static const char *base_of(const Config *config, const char *profile) {
    const char *base = "";
    for (size_t i = 0; i < arrlenu(config->files.entries); i++) {
        const IniEntry *entry = &config->files.entries[i];
        if (in_profile(entry, profile) && strcasecmp(entry->name, INI_BASE_PROFILE) == 0)
            base = entry->value;
    }
    return base;
}

// A base that no file defines is no error: the engine's own BaseDeviceProfiles.ini may have it.
static bool follow_profiles(Config *config, const char *chosen, Error *error) {
    for (const char *profile = chosen; *profile; profile = base_of(config, profile)) {
        if (arrlenu(config->chain) == MAX_PROFILE_DEPTH)
            return fail_input(error, "device profile %s inherits in a circle, or from over %d others", chosen,
                              MAX_PROFILE_DEPTH);
        arrput(config->chain, copy_text(profile));
    }
    return true;
}

static bool is_for_platform(const char *path, const char *platform) {
    char *ending = format_text("/%s/%s%s.ini", platform, platform, ini_file_kind(path));
    bool matches = text_ends_with(path, ending);
    free(ending);
    return matches;
}

static bool choose_profile(Config *config, const char *chosen, Error *error) {
    if (!follow_profiles(config, chosen, error))
        return false;
    bool known = false;
    for (size_t depth = arrlenu(config->chain); depth-- > 0;) {
        for (size_t i = 0; i < arrlenu(config->platform_files); i++) {
            if (!is_for_platform(config->platform_files[i], config->chain[depth]))
                continue;
            known = true;
            if (!ini_files_read(&config->files, config->platform_files[i], error))
                return false;
        }
    }
    Nearest nearest = {.wanted = chosen};
    for (size_t i = 0; i < arrlenu(config->files.profiles); i++)
        nearest_offer(&nearest, config->files.profiles[i]);
    return known || (nearest.best && nearest.distance == 0) ||
           fail_input(error, "the config files have no device profile %s%s", chosen, suggestion(nearest.best).text);
}

static int layer_of(const IniEntry *entry) {
    static const char TIER_SECTION[] = "ShadowQuality@";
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
    bool chooses_tier = strcasecmp(entry->name, setting_table[SETTING_SHADOW_QUALITY].name) == 0;
    if (strcasecmp(entry->section, "ScalabilityGroups") == 0)
        return chooses_tier ? LAYER_INI_PLAYER : NO_LAYER;
    if (text_starts_with(entry->section, TIER_SECTION)) {
        int tier = tier_from_name(entry->section + strlen(TIER_SECTION));
        return tier == NO_TIER || chooses_tier || strcmp(entry->file, "Engine") == 0 ? NO_LAYER : LAYER_INI_TIER + tier;
    }
    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (strcasecmp(entry->section, sections[i].section) == 0)
            return strcmp(entry->file, "ConsoleVariables") == 0 ? LAYER_INI_CONSOLE : (int)sections[i].layer;
    return NO_LAYER;
}

static bool assign(SettingLayers *layers, int layer, const IniEntry *entry, Error *error) {
    // A policy's file is found from the config file's folder, which `source` starts with.
    char *value =
        setting_text_is_file(entry->value) ? path_beside(entry->source, entry->value) : copy_text(entry->value);
    bool ok = setting_layers_assign(layers, (SettingLayer)layer, entry->name, value, entry->source, error);
    free(value);
    return ok;
}

static bool assign_sections(const Config *config, SettingLayers *layers, Error *error) {
    for (size_t i = 0; i < arrlenu(config->files.entries); i++) {
        const IniEntry *entry = &config->files.entries[i];
        bool of_profile = entry->in_cvars && text_ends_with(entry->section, INI_PROFILE_SUFFIX);
        if (of_profile || strcasecmp(entry->name, INI_BASE_PROFILE) == 0)
            continue;
        int layer = layer_of(entry);
        if (layer != NO_LAYER && !assign(layers, layer, entry, error))
            return false;
        if (layer == NO_LAYER && text_starts_with(entry->name, SETTING_PREFIX))
            warning("%s: %s is ignored under [%s] in this file", entry->source, entry->name, entry->section);
    }
    return true;
}

static bool assign_profiles(const Config *config, SettingLayers *layers, Error *error) {
    for (size_t depth = arrlenu(config->chain); depth-- > 0;) {
        for (size_t i = 0; i < arrlenu(config->files.entries); i++) {
            const IniEntry *entry = &config->files.entries[i];
            if (entry->in_cvars && in_profile(entry, config->chain[depth]) &&
                !assign(layers, LAYER_INI_DEVICE_PROFILE, entry, error))
                return false;
        }
    }
    return true;
}

bool unreal_config_load(SettingLayers *layers, const char *const *paths, size_t path_count, const char *device_profile,
                        Error *error) {
    Config config = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < path_count; i++)
        ok = read_path(&config, paths[i], error);
    ok = ok && (!device_profile || choose_profile(&config, device_profile, error)) &&
         assign_sections(&config, layers, error) && assign_profiles(&config, layers, error);
    texts_free(config.chain);
    texts_free(config.platform_files);
    ini_files_free(&config.files);
    return ok;
}
