// Prints what the tables of commands, settings and counters determine. `generate schemas/stats.schema.json` is that
// schema. A Markdown page has the text between <!-- generated: NAME --> and <!-- end --> renewed. In any other file,
// a comment line that ends in `generated: NAME` is replaced.
#include "commands.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/text.h"
#include "settings/names.h"
#include "settings/tiers.h"
#include "stats/writer.h"

#include <string.h>

enum { PAGE_COLUMNS = 116 };

static void print_range(const SettingInfo *info) {
    if (info->type == SETTING_TYPE_TEXT)
        fputs("text", stdout);
    else if (info->maximum == INT32_MAX)
        printf("%g or more", info->minimum);
    else if (info->type == SETTING_TYPE_INTEGER)
        printf("%g %s %g", info->minimum, info->maximum == info->minimum + 1 ? "or" : "to", info->maximum);
    else
        printf("%g to %g, real", info->minimum, info->maximum);
}

static void print_settings(void) {
    puts("| Name | Default | Range | Resets | Meaning |\n|---|---|---|---|---|");
    for (const SettingInfo *info = setting_table; info < setting_table + SETTING_COUNT; info++) {
        printf("| `%s` | %s | ", setting_name_short(info->name), info->initial);
        print_range(info);
        printf(" | %s | %s |\n", info->resets_cache ? "yes" : "", info->help);
    }
}

static void print_tiers(void) {
    fputs("| Setting |", stdout);
    for (int tier = 0; tier < TIER_COUNT; tier++)
        printf(" %d `%s` |", tier, tier_names[tier]);
    puts("\n|---|--:|--:|--:|--:|--:|");
    for (const TierSetting *row = tier_settings; row < tier_settings + TIER_SETTING_COUNT; row++) {
        printf("| `%s` |", setting_name_short(setting_table[row->id].name));
        for (int tier = 0; tier < TIER_COUNT; tier++)
            printf(" %s |", row->values[tier]);
        putchar('\n');
    }
}

static void print_unsimulated(void) {
    size_t column = 0;
    for (const UnsimulatedVariable *variable = unsimulated_variables; variable->name; variable++) {
        const char *name = setting_name_short(variable->name);
        bool wraps = column + strlen(name) > PAGE_COLUMNS;
        column = (wraps ? 0 : column) + (size_t)printf("%s`%s`%s",
                                                       wraps    ? "\n"
                                                       : column ? " "
                                                                : "",
                                                       name, variable[1].name ? "," : ".\n");
    }
}

static bool starts_group(CounterId id) {
    return id == 0 || strcmp(counter_table[id].group, counter_table[id - 1].group) != 0;
}

static CounterId group_end(CounterId first) {
    CounterId end = first + 1;
    while (end < COUNTER_COUNT && !starts_group(end))
        end++;
    return end;
}

static void print_counters(void) {
    for (CounterId id = 0; id < COUNTER_COUNT; id++) {
        const CounterInfo *info = &counter_table[id];
        if (starts_group(id)) {
            printf("%s## %s\n\n", id ? "\n" : "", info->group);
            if (counter_option(id))
                printf("Only with `%s%s`.\n\n", id == COUNTER_TIME_SHADOW_MS ? "" : "run ", counter_option(id));
            puts("| Counter | Unit | Meaning |\n|---|---|---|");
        }
        printf("| `%s` | %s | %s |\n", info->full_name, info->unit, info->meaning);
    }
}

typedef struct {
    const char *name;
    void (*print)(void);
} Part;

static const Part parts[] = {
    {"settings", print_settings},
    {"tiers", print_tiers},
    {"unsimulated variables", print_unsimulated},
    {"counters", print_counters},
    {"commands", print_commands_markdown},
    {"roff commands", print_commands_roff},
    {"bash cases", print_bash_cases},
    {"zsh cases", print_zsh_cases},
    {"zsh commands", print_zsh_commands},
    {"setting words", print_setting_words},
};

// The part that a line asks for, if `ending` follows its name.
static const Part *marked_part(const char *line, const char *ending) {
    static const char marker[] = " generated: ";
    const char *name = strstr(line, marker);
    for (const Part *part = parts; name && part < parts + COUNT_OF(parts); part++)
        if (text_starts_with(name + strlen(marker), part->name) &&
            text_equal(name + strlen(marker) + strlen(part->name), ending))
            return part;
    return NULL;
}

static void print_page(char *text) {
    bool inside = false;
    while (text && *text) {
        const char *line = strsep(&text, "\n");
        inside &= strcmp(line, "<!-- end -->") != 0;
        if (!inside)
            puts(line);
        const Part *part = marked_part(line, " -->");
        if (part) {
            putchar('\n');
            part->print();
            putchar('\n');
            inside = true;
        }
    }
}

static void print_template(char *text) {
    while (text && *text) {
        const char *line = strsep(&text, "\n");
        const Part *part = marked_part(line, "");
        if (part)
            part->print();
        else
            puts(line);
    }
}

static void write_group_schema(JsonWriter *json, CounterId first, bool whole) {
    json_begin_object(json, counter_table[first].group);
    json_write_text(json, "type", "object");
    json_begin_object(json, "properties");
    for (CounterId id = first; id < group_end(first); id++) {
        char *meaning = text_escape(counter_table[id].meaning, ESCAPE_JSON);
        char *schema = whole ? format_text("{\"type\": \"%s\", \"minimum\": 0, \"description\": %s}",
                                           counter_table[id].scale == 1 ? "integer" : "number", meaning)
                             : copy_text("{\"type\": \"number\"}");
        json_write_raw(json, counter_table[id].name, schema);
        free(schema);
        free(meaning);
    }
    json_end_object(json);
    json_write_integer(json, "minProperties", 1);
    json_write_bool(json, "additionalProperties", false);
    json_end_object(json);
}

// The groups of counters, as whole values of one frame or as statistics.
static void write_counters_schema(JsonWriter *json, const char *key, bool whole) {
    json_begin_object(json, key);
    json_write_text(json, "type", "object");
    json_begin_object(json, "properties");
    for (CounterId id = 0; id < COUNTER_COUNT; id = group_end(id))
        if (!whole || id != COUNTER_TIME_SHADOW_MS)
            write_group_schema(json, id, whole);
    json_end_object(json);
    json_end_object(json);
}

// The table has pairs of a member's name and its schema, then NULL. Only the last `optional` may be missing.
static void write_record_schema(JsonWriter *json, const char *type, const char *const *members, size_t optional) {
    json_begin_object(json, type);
    json_write_text(json, "type", "object");
    if (strcmp(type, "frame") == 0)
        json_write_text(json, "$ref", "#/$defs/counters");
    json_begin_array(json, "required");
    json_write_text(json, NULL, "type");
    for (const char *const *member = members; member[2 * optional]; member += 2)
        json_write_text(json, NULL, member[0]);
    json_end_array(json);
    json_begin_object(json, "properties");
    json_begin_object(json, "type");
    json_write_text(json, "const", type);
    json_end_object(json);
    for (const char *const *member = members; *member; member += 2)
        json_write_raw(json, member[0], member[1]);
    json_end_object(json);
    json_end_object(json);
}

#define TEXT "{\"type\": \"string\"}"
#define COUNT "{\"type\": \"integer\", \"minimum\": 0}"
#define SIZE "{\"type\": \"array\", \"items\": " COUNT ", \"minItems\": 2, \"maxItems\": 2}"
#define VALUES "{\"type\": \"object\", \"additionalProperties\": {\"type\": [\"number\", \"string\"]}}"
#define REFERENCE(name) "{\"$ref\": \"#/$defs/" name "\"}"

// NOLINTBEGIN(bugprone-suspicious-missing-comma)
// clang-format off
static const char *const header_members[] = {
    "format", "{\"const\": \"" STATS_FORMAT "\"}",
    "version", "{\"const\": 1}",
    "tool_version", TEXT,
    "device", TEXT,
    "raster", "{\"enum\": [\"compute\", \"hardware\"]}",
    "trace", TEXT,
    "resolution", SIZE,
    "settings", VALUES,
    "model", COUNT,
    "unsimulated", VALUES,
    "what_ifs", TEXT,
    "counters", "{\"type\": \"array\", \"items\": " TEXT ", \"minItems\": 1}",
    NULL,
};
static const char *const frame_members[] = {
    "frame", "{\"type\": \"integer\"}",
    "mark", "{\"type\": [\"string\", \"null\"]}",
    "hash", "{\"type\": \"object\", \"required\": [\"depth\"], \"properties\": {\"depth\": " REFERENCE("hash") "}}",
    NULL,
};
static const char *const blame_members[] = {
    "frame", "{\"type\": \"integer\"}",
    "groups", "{\"type\": \"object\", \"additionalProperties\": " COUNT "}",
    "lights", "{\"type\": \"object\", \"additionalProperties\": {\"required\": [\"cost\", \"redraws\"], "
              "\"properties\": {\"cost\": " COUNT ", \"redraws\": " COUNT ", \"group\": " TEXT "}}}",
    NULL,
};
static const char *const summary_members[] = {
    "frames", COUNT,
    "warmup", COUNT,
    "complete", "{\"type\": \"boolean\"}",
    "trace_hash", REFERENCE("hash"),
    "geometry_hash", REFERENCE("hash"),
    "total", REFERENCE("statistics"),
    "mean", REFERENCE("statistics"),
    "p95", REFERENCE("statistics"),
    "p99", REFERENCE("statistics"),
    "max", REFERENCE("statistics"),
    "max_frame", REFERENCE("statistics"),
    "whole_trace", "{\"type\": \"boolean\"}",
    "tier", "{\"type\": [\"string\", \"null\"]}",
    "render_resolution", SIZE,
    "mean_settings", "{\"type\": \"object\", \"additionalProperties\": {\"type\": \"number\"}}",
    "light_bias", "{\"type\": \"number\"}",
    "resolution_policy_frames", "{\"type\": \"integer\", \"minimum\": 0}",
    "pool_pressure", "{\"type\": \"object\", \"required\": [\"frames\", \"pool\", \"peak_requests\", \"overflow\", \"bias\"]}",
    NULL,
};
// clang-format on
// NOLINTEND(bugprone-suspicious-missing-comma)

static void print_schema(void) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_write_text(&json, "$schema", "https://json-schema.org/draft/2020-12/schema");
    json_write_text(&json, "title", "One line of a vsmsim stats file, version 1");
    json_write_text(&json, "$comment", "Written by `make generated` from src/stats/counters.def.");
    json_write_raw(
        &json, "oneOf",
        "[" REFERENCE("header") ", " REFERENCE("frame") ", " REFERENCE("blame") ", " REFERENCE("summary") "]");
    json_begin_object(&json, "$defs");
    write_record_schema(&json, "header", header_members, 4);
    write_record_schema(&json, "frame", frame_members, 1);
    write_record_schema(&json, "blame", blame_members, 0);
    write_record_schema(&json, "summary", summary_members, 7);
    json_write_raw(&json, "hash", "{\"type\": \"string\", \"pattern\": \"^[0-9a-f]{16}$\"}");
    write_counters_schema(&json, "counters", true);
    write_counters_schema(&json, "statistics", false);
    json_end_object(&json);
    json_end_object(&json);
}

int main(int argc, char **argv) {
    Bytes page = {0};
    Error error = {STATUS_BAD_INPUT, "usage: generate FILE"};
    if (argc == 2 && text_ends_with(argv[1], ".json")) {
        print_schema();
    } else if (argc == 2 && file_read(argv[1], 1 << 20, &page, &error)) {
        (text_ends_with(argv[1], ".md") ? print_page : print_template)((char *)page.data);
    } else {
        error_print(&error);
        return error.status;
    }
    free(page.data);
    return 0;
}
