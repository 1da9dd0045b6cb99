#include "base/json_writer.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/table.h"
#include "run/file_contents.h"
#include "trace/event.h"

enum { SHOWN_NAMES = 100, LINE_WIDTH = 100 };

// Each fact goes to one of the two.
typedef struct {
    bool as_json;
    JsonWriter json;
    Table table;
} Facts;

static Facts begin_facts(const Arguments *arguments) {
    Facts facts = {arguments->json, {.stream = stdout, .indented = true}, {.alignment = "l"}};
    if (facts.as_json)
        json_begin_object(&facts.json, NULL);
    return facts;
}

static Table *add_row(Facts *facts, const char *name) {
    table_row(&facts->table, STYLE_PLAIN);
    table_cell(&facts->table, "%s", name);
    return &facts->table;
}

static void add_text(Facts *facts, const char *name, const char *text) {
    if (facts->as_json)
        json_write_text(&facts->json, name, text);
    else
        table_cell(add_row(facts, name), "%s", text);
}

static void add_number(Facts *facts, const char *name, double number) {
    if (facts->as_json)
        json_write_number(&facts->json, name, number);
    else
        table_number(add_row(facts, name), number);
}

static void write_numbers(JsonWriter *json, const char *key, const double *numbers, size_t count) {
    json_begin_array(json, key);
    for (size_t i = 0; i < count; i++)
        json_write_number(json, NULL, numbers[i]);
    json_end_array(json);
}

static void add_bounds(Facts *facts, Box bounds) {
    Vec3 min = bounds.min, max = bounds.max;
    if (box_is_empty(bounds)) {
        add_text(facts, "bounds", facts->as_json ? NULL : "none");
    } else if (facts->as_json) {
        json_begin_object(&facts->json, "bounds");
        write_numbers(&facts->json, "min", (double[]){min.x, min.y, min.z}, 3);
        write_numbers(&facts->json, "max", (double[]){max.x, max.y, max.z}, 3);
        json_end_object(&facts->json);
    } else {
        table_cell(add_row(facts, "bounds"), "%.6g, %.6g, %.6g to %.6g, %.6g, %.6g (metres, +Y up)", min.x, min.y,
                   min.z, max.x, max.y, max.z);
    }
}

static void add_totals(Facts *facts, const TraceTotals *totals) {
    add_number(facts, "triangles", (double)totals->triangles);
    add_number(facts, "instances", (double)totals->instances);
    add_number(facts, "meshes", (double)totals->meshes);
    add_number(facts, "lights", (double)totals->lights);
    add_number(facts, "cameras", (double)totals->cameras);
    add_bounds(facts, totals->bounds);
}

static void add_materials(Facts *facts, MaterialCounts counts) {
    if (facts->as_json) {
        material_counts_write(&counts, &facts->json);
        return;
    }
    char *text = material_counts_text(&counts);
    add_text(facts, "materials", text);
    free(text);
}

static void write_animations(JsonWriter *json, const Gltf *gltf) {
    json_begin_array(json, "animations");
    for (uint32_t i = 0; i < gltf->animation_count; i++) {
        json_begin_object(json, NULL);
        json_write_text(json, "name", gltf->animations[i].name);
        json_write_number(json, "seconds", gltf->animations[i].duration);
        json_end_object(json);
    }
    json_end_array(json);
}

static const struct {
    const char *key, *heading;
} NAME_LISTS[NAME_KINDS] = {{"groups", "Groups, with their instances"},
                            {"lights", "Lights"},
                            {"light_groups", "Groups of lights"},
                            {"cameras", "Cameras"},
                            {"clips", "Clips"}};

static void write_names(JsonWriter *json, const TraceNames *names) {
    json_begin_object(json, "names");
    for (NameKind kind = 0; kind < NAME_KINDS; kind++) {
        json_begin_array(json, NAME_LISTS[kind].key);
        for (size_t i = 0; i < shlenu(names->of[kind]); i++) {
            const Name *name = &names->of[kind][i];
            json_begin_object(json, NULL);
            json_write_text(json, "name", name->key);
            if (kind == NAMES_GROUPS)
                json_write_integer(json, "instances", (int64_t)name->most_alive);
            if (kind == NAMES_CLIPS)
                json_write_number(json, "seconds", name->seconds);
            json_end_object(json);
        }
        json_end_array(json);
    }
    json_write_bool(json, "complete", !names->is_cut_short);
    json_end_object(json);
}

// The caller frees it.
static char *name_text(NameKind kind, const Name *name) {
    if (kind == NAMES_GROUPS)
        return format_text("%s (%s)", name->key, number_text_grouped((double)name->most_alive).text);
    return kind == NAMES_CLIPS ? format_text("%s (%.3g s)", name->key, name->seconds) : copy_text(name->key);
}

static void print_names(NameKind kind, const Name *names) {
    size_t count = shlenu(names), column = LINE_WIDTH;
    putchar('\n');
    print_styled(stdout, STYLE_HEADING, "%s", NAME_LISTS[kind].heading);
    for (size_t i = 0; i < MIN(count, SHOWN_NAMES); i++) {
        char *text = name_text(kind, &names[i]);
        bool fits = column + 2 + text_width(text) < LINE_WIDTH;
        fputs(i == 0 ? "  " : fits ? ", " : ",\n  ", stdout);
        text_write(stdout, text, ESCAPE_TERMINAL);
        column = (fits ? column : 0) + 2 + text_width(text);
        free(text);
    }
    putchar('\n');
    if (count > SHOWN_NAMES)
        printf("  and %s more, which --json lists\n", number_text_grouped((double)(count - SHOWN_NAMES)).text);
}

static void end_facts(Facts *facts, const TraceNames *names) {
    if (facts->as_json) {
        write_names(&facts->json, names);
        json_end_object(&facts->json);
        return;
    }
    table_print(&facts->table, stdout);
    table_free(&facts->table);
    for (NameKind kind = 0; kind < NAME_KINDS; kind++)
        if (shlenu(names->of[kind]) > 0)
            print_names(kind, names->of[kind]);
    if (names->is_cut_short)
        printf("Only the first %d names of a kind were gathered.\n", MAX_LISTED_NAMES);
}

static void print_gltf(const Arguments *arguments, const FileContents *contents) {
    Facts facts = begin_facts(arguments);
    add_text(&facts, "format", "gltf");
    add_totals(&facts, &contents->totals);
    add_materials(&facts, contents->materials);
    if (facts.as_json)
        write_animations(&facts.json, contents->gltf);
    end_facts(&facts, &contents->names);
}

static void print_trace(const Arguments *arguments, const FileContents *contents) {
    const TraceHeader *header = playback_header(contents->playback);
    const TraceTotals *totals = &contents->totals;
    Facts facts = begin_facts(arguments);
    add_text(&facts, "format", "vsmsim-trace");
    add_text(&facts, "space", SPACE_NAMES[header->space]);
    if (facts.as_json)
        write_numbers(&facts.json, "resolution", (double[]){header->resolution[0], header->resolution[1]}, 2);
    else
        table_cell(add_row(&facts, "resolution"), "%ux%u", header->resolution[0], header->resolution[1]);
    add_number(&facts, "fps", header->fps);
    add_number(&facts, "frames", (double)totals->frames);
    add_number(&facts, "first_frame", (double)totals->first_frame);
    add_number(&facts, "seconds", totals->frames ? totals->last_time - totals->first_time + 1 / header->fps : 0);
    add_totals(&facts, totals);
    add_materials(&facts, contents->materials);
    end_facts(&facts, &contents->names);
}

static bool run_info(const Arguments *arguments, Error *error) {
    FileContents contents;
    bool ok = file_contents_read(&contents, arguments->operands[0], error);
    if (ok)
        (contents.gltf ? print_gltf : print_trace)(arguments, &contents);
    file_contents_free(&contents);
    return ok;
}

const Command info_command = {
    .name = "info",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Describe and check a trace or a glTF file, without a GPU",
    .description = "Triangles are summed over instances. For a trace, counts are the most that any one frame has,\n"
                   "and the bounds hold every frame. Groups, lights, cameras and clips are listed by name.",
    .examples = {"vsmsim info level.glb", "vsmsim info --json capture.jsonl.zst"},
    .run = run_info,
};
