// Settings that some of a grid's policies do not read, such as another policy's parameters. Such a setting is kept from
// those policies: it neither fails their runs nor multiplies them.
#pragma once

#include "run/sweep/grid.h"

typedef struct {
    SettingId chooser; // such as sim.Policy
    char *policy, *name;
} UnreadSetting;

// An stb_ds array. A parameter that no policy has is not in it, so that the mistake is still reported.
UnreadSetting *unread_settings_find(const SettingGrid *grid, const SettingLayers *base);
void unread_settings_free(UnreadSetting *unread);

// An stb_ds array of the grid's configurations without what each does not read, of which equal ones stand once.
cJSON **distinct_configurations(const SettingGrid *grid, const UnreadSetting *unread);
void configurations_free(cJSON **configurations);

// A copy of `base` in which the varied values win, without what their policies do not read.
SettingLayers configuration_layers(const SettingLayers *base, const cJSON *varied, const UnreadSetting *unread);
