// The values that each tier of sg.ShadowQuality stands for.
#pragma once

#include "settings/settings.h"

enum { NO_TIER = -1, TIER_COUNT = 5, TIER_SETTING_COUNT = 10 };

typedef struct {
    SettingId id;
    const char *values[TIER_COUNT];
} TierSetting;

extern const char *const tier_names[TIER_COUNT];
extern const TierSetting tier_settings[TIER_SETTING_COUNT];

// Takes a name, Unreal's "Cine" or a digit. NO_TIER for anything else.
int tier_from_name(const char *name);
