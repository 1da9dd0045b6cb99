#include "stats/setting_means.h"

#include <math.h>
#include <strings.h>

static bool has_resolution_policy(const Settings *settings) {
    SettingId id = SETTING_SIM_RESOLUTION_POLICY;
    return strcasecmp(settings_text(settings, id), setting_table[id].initial) != 0;
}

SettingMeans setting_means_start(const Settings *settings) {
    SettingMeans means = {.starts_with_policy = has_resolution_policy(settings)};
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        means.start[id] = settings->numbers[id];
    return means;
}

void setting_means_add(SettingMeans *means, const Settings *settings, double light_bias) {
    for (SettingId id = 0; id < SETTING_COUNT; id++)
        means->changes[id] += settings->numbers[id] - means->start[id];
    means->light_bias += light_bias;
    means->policy_frames += !means->starts_with_policy && has_resolution_policy(settings);
    means->frames++;
}

void setting_means_write_members(const SettingMeans *means, JsonWriter *json) {
    bool any = false;
    for (SettingId id = 0; id < SETTING_COUNT; id++) {
        if (means->changes[id] == 0)
            continue;
        if (!any)
            json_begin_object(json, "mean_settings");
        any = true;
        json_write_number(json, setting_table[id].name, means->start[id] + means->changes[id] / (double)means->frames);
    }
    if (any)
        json_end_object(json);
    if (means->light_bias != 0)
        json_write_number(json, "light_bias", means->light_bias / (double)means->frames);
    if (means->policy_frames)
        json_write_integer(json, "resolution_policy_frames", (int64_t)means->policy_frames);
}

static double number_or(const cJSON *object, const char *key, double absent) {
    const cJSON *item = cJSON_GetObjectItemCaseSensitive(object, key);
    return cJSON_IsNumber(item) ? item->valuedouble : absent;
}

double summary_mean_setting(const cJSON *record, SettingId id) {
    return number_or(cJSON_GetObjectItemCaseSensitive(record, "mean_settings"), setting_table[id].name, NAN);
}

double summary_light_bias(const cJSON *record) {
    return number_or(record, "light_bias", 0);
}

double summary_policy_frames(const cJSON *record) {
    return number_or(record, "resolution_policy_frames", 0);
}
