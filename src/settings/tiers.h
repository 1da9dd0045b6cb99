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

// The scalability groups whose sections hold variables that we know, such as [FoliageQuality@2]. Shadows are first.
enum { SHADOW_GROUP, GROUP_COUNT = 4, ENGINE_TIER = 3 }; // where nothing chooses a group's tier, the engine takes epic
#define GROUP_PREFIX "sg."
// The variable that chooses each one's tier. Without GROUP_PREFIX it names the sections.
extern const char *const group_variables[GROUP_COUNT];

// Takes a name, Unreal's "Cine" or a digit. NO_TIER for anything else.
int tier_from_name(const char *name);
