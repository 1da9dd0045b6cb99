// The options that every command which replays a trace shares.
#pragma once

#include "cli/import_options.h"
#include "settings/layers.h"
#include "stats/counters.h"

// --set, --quality, --ini and --device-profile.
extern const Option setting_options[];
// --frames, --resolution, --device and --raster.
extern const Option playback_options[];
extern const Option warmup_option[];
// --project, --verify and --hash-depth, for the commands that write stats.
extern const Option parts_options[];

// For a Command: `.options = {own_options, REPLAY_OPTION_TABLES}`.
#define REPLAY_OPTION_TABLES setting_options, playback_options, warmup_option, model_options

typedef struct {
    SettingLayers layers;
    uint64_t frame_limit;   // UINT64_MAX without --frames
    uint32_t resolution[2]; // 0 keeps the trace's
    uint64_t warmup;
    const char *device; // NULL for the default
    bool hardware_raster;
} ReplayOptions;

// Both leave nothing to free when they fail.
bool setting_options_parse(const Arguments *arguments, SettingLayers *layers, Error *error);
bool replay_options_parse(const Arguments *arguments, ReplayOptions *options, Error *error);
void replay_options_free(ReplayOptions *options);

StatsParts stats_parts_given(const Arguments *arguments);

// Reads WxH.
bool parse_resolution(const char *text, uint32_t resolution[2], Error *error);
