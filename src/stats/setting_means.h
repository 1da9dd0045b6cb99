// What the header's settings cannot say of a run: how `set` events moved them, and the lights' own biases.
#pragma once

#include "base/json_writer.h"
#include "settings/settings.h"

#include <cjson/cJSON.h>

typedef struct {
    double start[SETTING_COUNT];
    double changes[SETTING_COUNT]; // from the start; this and the next are sums over the frames
    double light_bias;
    uint64_t frames;
    uint64_t policy_frames; // under another resolution policy than the engine's, in a run that started without one
    bool starts_with_policy;
} SettingMeans;

SettingMeans setting_means_start(const Settings *settings);
// `light_bias` is the sum of the shadow-casting lights' `lod_bias` in this frame.
void setting_means_add(SettingMeans *means, const Settings *settings, double light_bias);
// Writes into an open summary record. A run with steady settings and unbiased lights adds nothing to it.
void setting_means_write_members(const SettingMeans *means, JsonWriter *json);

// These read a summary record, which may be NULL. The first is NaN for a setting whose mean is the header's value.
double summary_mean_setting(const cJSON *record, SettingId id);
double summary_light_bias(const cJSON *record);
double summary_policy_frames(const cJSON *record);
