// The priority that the engine gives each section of a project's config files.
#pragma once

#include "settings/layers.h"

// Each path is a file, a Config folder, or a project folder that has one. A NULL profile is that of Windows.
bool unreal_config_load(SettingLayers *layers, const char *const *paths, size_t path_count, const char *device_profile,
                        Error *error);

// Lines that make some settings win over everything that the config files say of them.
typedef struct {
    char *text;
    char *file; // at whose end they belong
} ConfigBlock;

// `device_profile` is the one that `layers` were loaded with.
ConfigBlock unreal_config_block(const SettingLayers *layers, const char *device_profile, const Assignment *values);
void config_block_free(ConfigBlock *block);
