// The syntax of Unreal's config files. Keeps only the lines that bear on shadows.
#pragma once

#include "base/error.h"

// A device profile's `+CVars=name=value` becomes an entry with that name and value.
typedef struct {
    char *section, *name, *value;
    char *source;     // file:line
    const char *kind; // of its file: see ini_file_kind()
    char prefix;      // one of + - . ! or 0
    bool in_cvars;
} IniEntry;

// Zeroed, it is empty. Both are stb_ds arrays.
typedef struct {
    IniEntry *entries;
    char **profiles; // the names of the device profiles, whether or not they have entries
} IniFile;

#define INI_PROFILE_SUFFIX " DeviceProfile"
#define INI_BASE_PROFILE "BaseProfileName"
#define INI_DEVICE_TYPE "DeviceType"

// What the file's name ends with, before ".ini": "Engine", "Scalability", "DeviceProfiles", "GameUserSettings" or
// "ConsoleVariables". Otherwise "".
const char *ini_file_kind(const char *path);

// Free the file whether or not this succeeds.
bool ini_file_read(IniFile *file, const char *path, Error *error);
void ini_file_free(IniFile *file);

// Adds the file's variables to an stb_ds array of those of earlier files, from which its - and ! lines remove.
// Warns of unknown names, and leaves them out.
void ini_file_merge(const IniFile *file, const IniEntry ***merged);

bool ini_entry_removes(const IniEntry *entry);
bool ini_entry_in_profile(const IniEntry *entry, const char *profile);
