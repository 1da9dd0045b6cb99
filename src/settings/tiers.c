#include "settings/tiers.h"

#include <strings.h>

const char *const tier_names[TIER_COUNT] = {"low", "medium", "high", "epic", "cinematic"};

const TierSetting tier_settings[TIER_SETTING_COUNT] = {
    {SETTING_MAX_PHYSICAL_PAGES, {"512", "512", "2048", "4096", "8192"}},
    {SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL, {"0", "0", "0", "-1.5", "-1.5"}},
    {SETTING_RESOLUTION_LOD_BIAS_DIRECTIONAL_MOVING, {"0", "0", "0", "-1.5", "-1.5"}},
    {SETTING_RESOLUTION_LOD_BIAS_LOCAL, {"1", "1", "0", "0", "0"}},
    {SETTING_RESOLUTION_LOD_BIAS_LOCAL_MOVING, {"2", "2", "1", "1", "0"}},
    {SETTING_SMRT_RAY_COUNT_DIRECTIONAL, {"0", "4", "8", "8", "16"}},
    {SETTING_SMRT_SAMPLES_PER_RAY_DIRECTIONAL, {"2", "2", "4", "4", "8"}},
    {SETTING_SMRT_RAY_COUNT_LOCAL, {"0", "4", "4", "8", "16"}},
    {SETTING_SMRT_SAMPLES_PER_RAY_LOCAL, {"2", "2", "4", "4", "8"}},
    {SETTING_MARK_COARSE_PAGES_LOCAL, {"2", "2", "2", "1", "1"}},
};

const char *const group_variables[GROUP_COUNT] = {"sg.ShadowQuality", "sg.ViewDistanceQuality", "sg.FoliageQuality",
                                                  "sg.PostProcessQuality"};

int tier_from_name(const char *name) {
    for (int tier = 0; tier < TIER_COUNT; tier++)
        if (strcasecmp(name, tier_names[tier]) == 0 || (name[0] == '0' + tier && name[1] == '\0'))
            return tier;
    return strcasecmp(name, "cine") == 0 ? TIER_COUNT - 1 : NO_TIER;
}
