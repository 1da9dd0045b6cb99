// Which of a project's config files count, and the priority that the engine gives each of their sections.
#pragma once

#include "settings/layers.h"

// Each path is a file, a Config folder, or a project folder that has one. `device_profile` may be NULL.
bool unreal_config_load(SettingLayers *layers, const char *const *paths, size_t path_count, const char *device_profile,
                        Error *error);
