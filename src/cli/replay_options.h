// The options that every command which replays a trace shares.
#pragma once

#include "cli/import_options.h"
#include "run/session.h"
#include "stats/cost_model.h"
#include "stats/selection.h"

// --set, --quality, --ini and --device-profile.
extern const Option setting_options[];
// --frames, --resolution, --device and --raster.
extern const Option playback_options[];
extern const Option warmup_option[];
// A row of an option table. It sets StatsParts.error.
#define ERROR_OPTION \
    { "error", OPTION_FLAG, .help = "Compare the shadows with ray-traced ones, and add the error counters" }
// --counters, --project, --verify, --error and --hash-depth, for the commands that write stats.
extern const Option parts_options[];

// For a Command: `.options = {own_options, REPLAY_OPTION_TABLES}`.
#define REPLAY_OPTION_TABLES setting_options, playback_options, warmup_option, model_options

// Both leave nothing to free when they fail.
bool setting_options_parse(const Arguments *arguments, SettingLayers *layers, Error *error);
bool replay_options_parse(const Arguments *arguments, ReplayOptions *options, Error *error);
// Parses the options into a session of the first operand, which is imported if it is a glTF file.
// Call session_close() whether or not this succeeds.
bool session_prepare(Session *session, const Arguments *arguments, Error *error);
// The same for any of the operands.
bool session_prepare_for(Session *session, const Arguments *arguments, const char *trace, Error *error);

// Fails too if the model weighs a counter that the run cannot have.
bool stats_parts_parse(const Arguments *arguments, const CostModel *model, StatsParts *parts, Error *error);

// Reads WxH.
bool parse_resolution(const char *text, uint32_t resolution[2], Error *error);
// --frame or --range, and --warmup, for the commands that sum over frames.
bool frame_options_parse(const Arguments *arguments, Selection *selection, Error *error);
