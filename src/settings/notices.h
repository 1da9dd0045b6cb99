// Where a run's settings make its figures mislead: what the user is told, and what a stats header keeps.
#pragma once

#include "settings/layers.h"

// A process gives each of these warnings once.
// Of a name that was not found.
void setting_name_warn(const char *name, const char *source);
// Warns if shadows are off, and of each unsimulated variable that is not at its default.
void setting_layers_warn(const SettingLayers *layers);
// The same for the first alone.
void setting_layers_warn_if_off(const SettingLayers *layers);
// Those variables, as an object from full name to value.
void setting_layers_write_unsimulated(const SettingLayers *layers, JsonWriter *json, const char *key);

// Warns if a config file has sections for tiers, but `settings`, which the layers resolve to, choose none.
void setting_layers_warn_of_idle_tiers(const SettingLayers *layers, const Settings *settings);
