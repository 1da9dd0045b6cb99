// Which platform a device profile runs on, and which profiles it inherits from.
#pragma once

#include "settings/config_files.h"

#define DEFAULT_PLATFORM "Windows" // and the name of its profile

// The texts point into the files, into `chosen` or at constants.
typedef struct {
    const char *platform;
    const char **chain; // stb_ds array: the chosen profile, then its ancestors
} DeviceProfile;

// Reads the files that can define profiles. Free the chain whether or not this succeeds.
bool device_profile_find(DeviceProfile *profile, ConfigFile *files, const char *chosen, Error *error);
