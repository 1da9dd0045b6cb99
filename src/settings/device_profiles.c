#include "settings/device_profiles.h"

#include "base/memory.h"
#include "base/text.h"

#include <string.h>

enum { MAX_PROFILE_DEPTH = 64 };

// The engine has a profile of each name. A project's folders may name further platforms.
static const char *const engine_platforms[] = {
    DEFAULT_PLATFORM, "Linux", "LinuxArm64", "Mac",    "Android", "IOS",    "TVOS",
    "VisionOS",       "PS4",   "PS5",        "WinGDK", "XSX",     "Switch", "XboxOneGDK",
};
// After a platform's name, these give the rest of the profiles that every engine has.
static const char *const build_suffixes[] = {"", "Editor", "NoEditor", "Client", "Server"};

// The engine's and the folders', with repeats. NULL for a file that has no platform.
static const char *platform_at(const ConfigFile *files, size_t index) {
    return index < COUNT_OF(engine_platforms) ? engine_platforms[index]
                                              : files[index - COUNT_OF(engine_platforms)].platform;
}

// Windows for WindowsEditor, and with `or_device` Android for Android_Mid. NULL if the name is of no platform.
static const char *platform_in_name(const ConfigFile *files, const char *name, bool or_device) {
    for (size_t i = 0; i < COUNT_OF(engine_platforms) + arrlenu(files); i++) {
        const char *platform = platform_at(files, i);
        if (!platform || !text_starts_with(name, platform))
            continue;
        const char *rest = name + strlen(platform);
        for (size_t j = 0; j < COUNT_OF(build_suffixes); j++)
            if (strcasecmp(rest, build_suffixes[j]) == 0 || (or_device && rest[0] == '_'))
                return platform;
    }
    return NULL;
}

// The last value that the platform's files give a profile's key, or NULL.
static const char *key_of(const ConfigFile *files, const char *platform, const char *profile, const char *key) {
    const char *value = NULL;
    for (const ConfigFile *file = files; file < arrend(files); file++) {
        for (size_t i = 0; config_file_counts_on(file, platform) && i < arrlenu(file->ini.entries); i++) {
            const IniEntry *entry = &file->ini.entries[i];
            if (ini_entry_in_profile(entry, profile) && strcasecmp(entry->name, key) == 0)
                value = ini_entry_removes(entry) ? NULL : entry->value;
        }
    }
    return value;
}

static bool is_defined_on(const ConfigFile *files, const char *platform, const char *profile) {
    for (const ConfigFile *file = files; file < arrend(files); file++)
        for (size_t i = 0; config_file_counts_on(file, platform) && i < arrlenu(file->ini.profiles); i++)
            if (strcasecmp(file->ini.profiles[i], profile) == 0)
                return true;
    return false;
}

// A base that no file defines is no error: the engine's own BaseDeviceProfiles.ini may have it.
static bool follow_chain(DeviceProfile *profile, const ConfigFile *files, const char *chosen, Error *error) {
    arrclear(profile->chain);
    for (const char *name = chosen; name && *name;) {
        if (arrlenu(profile->chain) == MAX_PROFILE_DEPTH)
            return fail_input(error, "device profile %s inherits in a circle, or from over %d others", chosen,
                              MAX_PROFILE_DEPTH);
        arrput(profile->chain, name);
        const char *base = key_of(files, profile->platform, name, INI_BASE_PROFILE);
        const char *implied = platform_in_name(files, name, true);
        name = base ? base : implied && strcasecmp(implied, name) != 0 ? implied : NULL;
    }
    return true;
}

// What the nearest profile of the chain that names a platform says, or NULL.
static const char *stated_platform(const DeviceProfile *profile, const ConfigFile *files) {
    for (size_t i = 0; i < arrlenu(profile->chain); i++) {
        const char *type = key_of(files, profile->platform, profile->chain[i], INI_DEVICE_TYPE);
        const char *platform = platform_in_name(files, type && *type ? type : profile->chain[i], false);
        if (platform || (type && *type))
            return platform ? platform : type;
    }
    return NULL;
}

// Where the common files leave the platform open, it is the one whose own file defines the chain's last profile.
// A file that only adds variables to a profile of Windows does not claim it.
static bool find_home(DeviceProfile *profile, const ConfigFile *files, Error *error) {
    const char *root = arrlast(profile->chain), *home = NULL;
    bool on_windows = is_defined_on(files, DEFAULT_PLATFORM, root);
    for (const ConfigFile *file = files; file < arrend(files); file++) {
        const char *platform = file->platform;
        if (config_file_counts_on(file, home ? home : DEFAULT_PLATFORM) || !is_defined_on(files, platform, root))
            continue;
        const char *base = key_of(files, platform, root, INI_BASE_PROFILE);
        if (on_windows && !(base && *base) && !key_of(files, platform, root, INI_DEVICE_TYPE))
            continue;
        if (home)
            return fail_input(error,
                              "both %s and %s define device profile %s; give it a DeviceType in "
                              "DefaultDeviceProfiles.ini",
                              home, platform, root);
        home = platform;
    }
    profile->platform = home ? home : DEFAULT_PLATFORM;
    return true;
}

static bool refuse_unknown(const ConfigFile *files, const char *chosen, Error *error) {
    Nearest nearest = {.wanted = chosen};
    for (const ConfigFile *file = files; file < arrend(files); file++)
        for (size_t i = 0; i < arrlenu(file->ini.profiles); i++)
            nearest_offer(&nearest, file->ini.profiles[i]);
    for (size_t i = 0; i < COUNT_OF(engine_platforms); i++)
        nearest_offer(&nearest, engine_platforms[i]);
    return fail_input(error, "the config files have no device profile %s%s", chosen, suggestion(nearest.best).text);
}

bool device_profile_find(DeviceProfile *profile, ConfigFile *files, const char *chosen, Error *error) {
    *profile = (DeviceProfile){.platform = DEFAULT_PLATFORM};
    for (ConfigFile *file = files; file < arrend(files); file++)
        if ((!file->platform || text_equal(ini_file_kind(file->path), "DeviceProfiles")) &&
            !config_file_read(file, error))
            return false;
    if (!follow_chain(profile, files, chosen, error))
        return false;
    const char *stated = stated_platform(profile, files);
    if (stated)
        profile->platform = stated;
    else if (profile->chain && !find_home(profile, files, error))
        return false;
    if (!is_defined_on(files, profile->platform, chosen) && !platform_in_name(files, chosen, false))
        return refuse_unknown(files, chosen, error);
    return follow_chain(profile, files, chosen, error); // again, as that platform's files give it
}
