#include "cli/replay_options.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "settings/unreal_config.h"
#include "stats/choice.h"
#include "trace/limits.h"

#include <string.h>

const Option setting_options[] = {
    {"set", OPTION_TEXT, "NAME=VALUE", .help = "Assign a setting; repeatable. `vsmsim settings` lists them"},
    {"quality", OPTION_TEXT, "TIER", .help = "Unreal's sg.ShadowQuality: low, medium, high, epic or cinematic"},
    {"ini", OPTION_INPUT, "FILE|DIR", .help = "An Unreal config file, or a project or its Config folder; repeatable"},
    {"device-profile", OPTION_TEXT, "NAME", .help = "The device profile, and so the platform; default: Windows"},
    {0},
};

const Option playback_options[] = {
    {"frames", OPTION_INTEGER, "N", "Stop after N frames", .min = 1, .max = 1e15},
    {"resolution", OPTION_TEXT, "WxH", .help = "Override the trace's resolution"},
    {"device", OPTION_TEXT, "DEVICE",
     .help = "A Vulkan device's index, UUID, PCI address or part of its name; default: the fastest"},
    {"raster", OPTION_CHOICE, "compute|hardware",
     .help = "The shadow rasterizer; default: compute, which gives the same bytes on every driver"},
    {0},
};

const Option warmup_option[] = {
    {"warmup", OPTION_INTEGER, "N", "Leave the first N frames out of summaries, budgets and rankings", .max = 1e15},
    {0},
};

const Option parts_options[] = {
    {"counters", OPTION_TEXT, "NAMES",
     .help = "Count and write only these counters or groups, such as pages.new,lru, which skips the passes that they "
             "do not need; repeatable"},
    {"project", OPTION_FLAG, .help = "Project the shadows onto every pixel, and add the shading counters"},
    {"verify", OPTION_FLAG, .help = "Compare cached shadows with fresh ones, and add the stale counters"},
    ERROR_OPTION,
    {"hash-depth", OPTION_FLAG, .help = "Add hash.depth, a hash of every mapped page's depths"},
    {0},
};

bool stats_parts_parse(const Arguments *arguments, const CostModel *model, StatsParts *parts, Error *error) {
    *parts = (StatsParts){.shading = argument_given(arguments, "project"),
                          .stale = argument_given(arguments, "verify"),
                          .depth_hash = argument_given(arguments, "hash-depth"),
                          .error = argument_given(arguments, "error")};
    CounterSet named = {0};
    bool ok = true;
    for (size_t i = 0; ok && argument_at(arguments, "counters", i); i++)
        ok = counter_set_add_list(&named, argument_at(arguments, "counters", i), error);
    if (!ok || (!counter_set_is_empty(&named) && !stats_parts_choose(parts, named, model, error)))
        return fail_within(error, "--counters");
    CounterSet written = counter_set_of(*parts);
    return cost_model_extend(model, &written, error);
}

static bool load_config(const Arguments *arguments, SettingLayers *layers, Error *error) {
    const char *profile = argument_text(arguments, "device-profile", NULL);
    if (!argument_given(arguments, "ini"))
        return !profile || fail_input(error, "--device-profile needs --ini with the files that define the profile");
    const char **paths = NULL;
    while (argument_at(arguments, "ini", arrlenu(paths))) {
        const char *path = argument_at(arguments, "ini", arrlenu(paths));
        arrput(paths, path);
    }
    bool ok = unreal_config_load(layers, paths, arrlenu(paths), profile, error);
    arrfree(paths);
    return ok;
}

static bool choose_tier(const char *tier, SettingLayers *layers, Error *error) {
    const char *name = setting_table[SETTING_SHADOW_QUALITY].name;
    return !tier || setting_layers_assign(layers, LAYER_QUALITY, name, tier, "--quality", error) ||
           fail_input(error, "--quality takes low, medium, high, epic or cinematic, not '%s'", tier);
}

bool setting_options_parse(const Arguments *arguments, SettingLayers *layers, Error *error) {
    *layers = (SettingLayers){0};
    bool ok =
        choose_tier(argument_text(arguments, "quality", NULL), layers, error) && load_config(arguments, layers, error);
    for (size_t i = 0; ok && argument_at(arguments, "set", i); i++)
        ok = setting_layers_assign_pair(layers, LAYER_SET, argument_at(arguments, "set", i), "--set", error);
    if (!ok)
        setting_layers_free(layers);
    return ok;
}

bool frame_options_parse(const Arguments *arguments, Selection *selection, Error *error) {
    if (argument_given(arguments, "frame") && argument_given(arguments, "range"))
        return fail_input(error, "give --frame or --range, not both");
    selection->warmup = (uint64_t)argument_integer(arguments, "warmup", 0);
    if (!selection_set_range(selection, argument_text(arguments, "range", NULL), error))
        return false;
    if (argument_given(arguments, "frame"))
        selection->first = selection->last = argument_integer(arguments, "frame", 0);
    return true;
}

bool parse_resolution(const char *text, uint32_t resolution[2], Error *error) {
    char *end = NULL;
    long width = strtol(text, &end, 10);
    long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 0;
    if (*end || width < 1 || height < 1 || width > MAX_RESOLUTION || height > MAX_RESOLUTION)
        return fail_input(error, "--resolution takes WxH, each from 1 to %d, such as 1920x1080, not '%s'",
                          MAX_RESOLUTION, text);
    resolution[0] = (uint32_t)width;
    resolution[1] = (uint32_t)height;
    return true;
}

bool replay_options_parse(const Arguments *arguments, ReplayOptions *options, Error *error) {
    *options = (ReplayOptions){
        .frame_limit = (uint64_t)argument_integer(arguments, "frames", -1),
        .warmup = (uint64_t)argument_integer(arguments, "warmup", 0),
        .device = argument_text(arguments, "device", NULL),
        .hardware_raster = argument_integer(arguments, "raster", 0) == 1,
    };
    const char *resolution = argument_text(arguments, "resolution", NULL);
    return (!resolution || parse_resolution(resolution, options->resolution, error)) &&
           setting_options_parse(arguments, &options->layers, error);
}

typedef struct {
    const Arguments *arguments;
    PlaybackOptions *playback;
} ModelImport;

static bool import_model_if_given(void *context, Error *error) {
    ModelImport import = *(ModelImport *)context;
    PlaybackOptions own = *import.playback; // the session may not outlive the call
    slow_call_begin();
    bool ok = import_for_playback(import.arguments, &own, error);
    slow_call_end();
    *import.playback = own;
    return ok;
}

bool session_prepare_for(Session *session, const Arguments *arguments, const char *trace, Error *error) {
    *session = (Session){0};
    ReplayOptions options;
    if (!replay_options_parse(arguments, &options, error))
        return false;
    session_init(session, options, trace);
    bool ok = interruptible_run(import_model_if_given, &(ModelImport){arguments, &session->plan.playback}, error);
    session->own_what_ifs = session->plan.playback.what_ifs;
    return ok;
}

bool session_prepare(Session *session, const Arguments *arguments, Error *error) {
    return session_prepare_for(session, arguments, arguments->operands[0], error);
}
