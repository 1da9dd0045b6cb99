// The syntax of Unreal's config files. Keeps only the lines that bear on shadows.
#pragma once

#include "base/error.h"

// A device profile's `+CVars=name=value` becomes an entry with that name and value.
typedef struct {
    char *section, *name, *value;
    char *source;     // file:line
    const char *file; // the kind of file: see ini_file_kind()
    bool in_cvars;
} IniEntry;

// Zeroed, it is empty. Later files add to it, and their - and ! lines remove from it.
typedef struct {
    IniEntry *entries;
    char **profiles; // the names of the device profiles, whether or not they have entries
} IniFiles;

#define INI_PROFILE_SUFFIX " DeviceProfile"
#define INI_BASE_PROFILE "BaseProfileName"

// What the file's name ends with, before ".ini": "Engine", "Scalability", "DeviceProfiles", "GameUserSettings" or
// "ConsoleVariables". Otherwise "".
const char *ini_file_kind(const char *path);

// Warns of unknown names.
bool ini_files_read(IniFiles *files, const char *path, Error *error);
void ini_files_free(IniFiles *files);
