#include "stats/setup.h"

#include "settings/resolution.h"
#include "settings/tiers.h"
#include "trace/limits.h"

static const char *name_of_tier(int tier) {
    return tier == NO_TIER ? NULL : tier_names[tier];
}

RunSetup run_setup_of(const Settings *settings, const uint32_t resolution[2]) {
    double percentage = settings_real(settings, SETTING_SCREEN_PERCENTAGE);
    return (RunSetup){name_of_tier(settings_int(settings, SETTING_SHADOW_QUALITY)),
                      {rendered_pixels(resolution[0], percentage), rendered_pixels(resolution[1], percentage)}};
}

// Leaves `size` alone unless the member is a pair of plausible sizes.
static bool read_size(const cJSON *record, const char *key, uint32_t size[2]) {
    const cJSON *pair = cJSON_GetObjectItemCaseSensitive(record, key);
    double width = cJSON_GetNumberValue(cJSON_GetArrayItem(pair, 0));
    double height = cJSON_GetNumberValue(cJSON_GetArrayItem(pair, 1));
    double most = MAX_RESOLUTION * setting_table[SETTING_SCREEN_PERCENTAGE].maximum / 100;
    if (!(width >= 1 && width <= most && height >= 1 && height <= most))
        return false;
    size[0] = (uint32_t)width;
    size[1] = (uint32_t)height;
    return true;
}

static void read_setting(const cJSON *header, SettingId id, Settings *settings) {
    const cJSON *listed = cJSON_GetObjectItemCaseSensitive(header, "settings");
    double value = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(listed, setting_table[id].name));
    if (value >= setting_table[id].minimum && value <= setting_table[id].maximum)
        settings->numbers[id] = value;
}

RunSetup run_setup_of_header(const cJSON *header) {
    Settings settings = settings_defaults();
    uint32_t resolution[2] = {0};
    read_setting(header, SETTING_SHADOW_QUALITY, &settings);
    read_setting(header, SETTING_SCREEN_PERCENTAGE, &settings);
    return read_size(header, "resolution", resolution) ? run_setup_of(&settings, resolution) : (RunSetup){0};
}

void run_setup_write_members(RunSetup setup, JsonWriter *json) {
    json_write_text(json, "tier", setup.tier);
    json_begin_array(json, "render_resolution");
    json_write_integer(json, NULL, setup.render_resolution[0]);
    json_write_integer(json, NULL, setup.render_resolution[1]);
    json_end_array(json);
}

void run_setup_read_members(RunSetup *setup, const cJSON *record) {
    const char *tier = cJSON_GetStringValue(cJSON_GetObjectItemCaseSensitive(record, "tier"));
    if (read_size(record, "render_resolution", setup->render_resolution))
        setup->tier = tier ? name_of_tier(tier_from_name(tier)) : NULL;
}

SetupText run_setup_text(RunSetup setup) {
    SetupText result = {"unknown quality tier and resolution"};
    if (setup.render_resolution[0])
        snprintf(result.text, sizeof result.text, "quality tier %s, rendered at %ux%u",
                 setup.tier ? setup.tier : "none", setup.render_resolution[0], setup.render_resolution[1]);
    return result;
}
