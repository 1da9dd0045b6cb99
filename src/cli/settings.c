#include "base/memory.h"
#include "base/text.h"
#include "cli/replay_options.h"
#include "cli/table.h"
#include "scene/playback.h"
#include "settings/listing.h"
#include "settings/names.h"
#include "settings/notices.h"

static const char *source_of(const ListedSetting *listed) {
    return listed->assigned ? listed->assigned[0]->source : "default";
}

static void write_json(const ListedSetting *listed, JsonWriter *json) {
    json_begin_object(json, listed->entry.name);
    setting_entry_write_json(&listed->entry, json, "value");
    json_write_text(json, "source", source_of(listed));
    json_write_bool(json, "simulated", listed->simulated);
    json_begin_array(json, "overrides");
    for (size_t i = 1; i < arrlenu(listed->assigned); i++) {
        json_begin_object(json, NULL);
        json_write_text(json, "value", listed->assigned[i]->value);
        json_write_text(json, "source", listed->assigned[i]->source);
        json_end_object(json);
    }
    json_end_array(json);
    json_end_object(json);
}

static void add_rows(const ListedSetting *listed, bool describe, Table *table) {
    table_row(table, listed->assigned ? STYLE_GOOD : STYLE_PLAIN);
    table_cell(table, "%s", listed->entry.name);
    table_cell(table, "%s", listed->entry.text ? listed->entry.text : number_text(listed->entry.number).text);
    table_cell(table, "%s%s", source_of(listed), listed->simulated ? "" : " (no effect on the simulation)");
    if (describe)
        table_cell(table, "%s", listed->help);
    for (size_t i = 1; i < arrlenu(listed->assigned); i++) {
        table_row(table, STYLE_DIM);
        table_cell(table, "  overrides");
        table_cell(table, "%s", listed->assigned[i]->value);
        table_cell(table, "%s", listed->assigned[i]->source);
    }
}

static void print_settings(const Arguments *arguments, const Settings *settings, const Assignment *flat) {
    ListedSetting *list = setting_list_make(settings, flat);
    bool describe = argument_given(arguments, "describe");
    JsonWriter json = {.stream = stdout, .indented = true};
    Table table = {.alignment = "lrl"};
    table_headings(&table, describe ? "setting|value|source|meaning" : "setting|value|source");
    if (arguments->json)
        json_begin_object(&json, NULL);
    for (size_t i = 0; i < arrlenu(list); i++) {
        bool shown = list[i].assigned || !argument_given(arguments, "changed");
        if (shown && arguments->json)
            write_json(&list[i], &json);
        else if (shown)
            add_rows(&list[i], describe, &table);
    }
    if (arguments->json)
        json_end_object(&json);
    else
        table_print(&table, stdout);
    table_free(&table);
    setting_list_free(list);
}

static bool add_trace_header(const char *path, SettingLayers *layers, Error *error) {
    Playback *playback = playback_open(&(PlaybackOptions){.path = path, .without_clusters = true}, error);
    if (!playback)
        return false;
    bool ok = playback_assign_settings(playback, layers, error);
    playback_close(playback);
    return ok;
}

static bool run_settings(const Arguments *arguments, Error *error) {
    SettingLayers layers;
    Settings settings;
    bool ok = setting_options_parse(arguments, &layers, error) &&
              (arguments->operand_count == 0 || add_trace_header(arguments->operands[0], &layers, error)) &&
              setting_layers_resolve(&layers, &settings, error);
    if (ok) {
        setting_layers_warn_of_idle_tiers(&layers, &settings);
        setting_layers_warn_if_off(&layers);
        Assignment *flat = setting_layers_flatten(&layers);
        print_settings(arguments, &settings, flat);
        assignments_free(flat);
    }
    setting_layers_free(&layers);
    return ok;
}

static const Option options[] = {
    {"changed", OPTION_FLAG, .help = "List only the settings that something assigns"},
    {"describe", OPTION_FLAG, .help = "Say what each setting does"},
    {0},
};

const Command settings_command = {
    .name = "settings",
    .operands = "[TRACE]",
    .max_operands = 1,
    .summary = "List the effective settings and where each came from",
    .description = "Later beats earlier: the defaults, the trace's header, --quality, --ini, --set.\n"
                   "Names ignore case, and the prefix " SETTING_PREFIX " is optional.",
    .options = {options, setting_options},
    .examples = {"vsmsim settings --describe", "vsmsim settings --quality epic --set MaxPhysicalPages=1024",
                 "vsmsim settings --changed --ini MyGame/Config --device-profile Windows"},
    .run = run_settings,
};
