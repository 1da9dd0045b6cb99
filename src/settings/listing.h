// Each setting with its value, and the assignments that it comes from.
#pragma once

#include "settings/layers.h"

typedef struct {
    SettingEntry entry;
    const char *help;
    bool simulated;
    const Assignment **assigned; // stb_ds: the winner first
} ListedSetting;

// The effective settings, then the names that were assigned to no effect. An stb_ds array, which points into the
// settings and into `flat`, the result of setting_layers_flatten().
ListedSetting *setting_list_make(const Settings *settings, const Assignment *flat);
void setting_list_free(ListedSetting *list);
