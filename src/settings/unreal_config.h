// The priority that the engine gives each section of a project's config files.
#pragma once

#include "settings/layers.h"

// Each path is a file, a Config folder, or a project folder that has one. A NULL profile is that of Windows.
bool unreal_config_load(SettingLayers *layers, const char *const *paths, size_t path_count, const char *device_profile,
                        Error *error);
