#include "assets/gltf.h"
#include "base/json_writer.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/command.h"
#include "cli/table.h"
#include "run/trace_check.h"
#include "trace/event.h"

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

static void end_facts(Facts *facts) {
    if (facts->as_json)
        json_end_object(&facts->json);
    else
        table_print(&facts->table, stdout);
    table_free(&facts->table);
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

static void add_contents(Facts *facts, const TraceTotals *totals) {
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

static void add_animations(Facts *facts, const Gltf *gltf) {
    if (!facts->as_json) {
        for (uint32_t i = 0; i < gltf->animation_count; i++)
            table_cell(add_row(facts, i ? "" : "animations"), "%s (%.3g s)", gltf->animations[i].name,
                       gltf->animations[i].duration);
        return;
    }
    json_begin_array(&facts->json, "animations");
    for (uint32_t i = 0; i < gltf->animation_count; i++) {
        json_begin_object(&facts->json, NULL);
        json_write_text(&facts->json, "name", gltf->animations[i].name);
        json_write_number(&facts->json, "seconds", gltf->animations[i].duration);
        json_end_object(&facts->json);
    }
    json_end_array(&facts->json);
}

static void print_gltf(const Arguments *arguments, const Gltf *gltf, const GltfSummary *summary) {
    TraceTotals totals = {.triangles = summary->triangles,
                          .instances = summary->instances,
                          .meshes = gltf->mesh_count,
                          .bounds = summary->bounds};
    for (uint32_t i = 0; i < gltf->node_count; i++) {
        totals.lights += gltf_light_may_shine(gltf, i, (GltfPlaying){0, gltf->animation_count});
        totals.cameras += gltf->nodes[i].camera != NULL;
    }
    Facts facts = begin_facts(arguments);
    add_text(&facts, "format", "gltf");
    add_contents(&facts, &totals);
    add_materials(&facts, gltf_material_counts(gltf));
    add_animations(&facts, gltf);
    end_facts(&facts);
}

static bool describe_gltf(const Arguments *arguments, Error *error) {
    Gltf *gltf = gltf_open(arguments->operands[0], error);
    if (!gltf)
        return false;
    GltfSummary summary;
    bool ok = gltf_summarize(gltf, &summary, error);
    if (ok)
        print_gltf(arguments, gltf, &summary);
    gltf_close(gltf);
    return ok;
}

static void print_trace(const Arguments *arguments, const Playback *playback, const TraceTotals *totals) {
    const TraceHeader *header = playback_header(playback);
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
    add_contents(&facts, totals);
    add_materials(&facts, playback_materials(playback));
    end_facts(&facts);
}

static bool describe_trace(const Arguments *arguments, Error *error) {
    Playback *playback =
        playback_open(&(PlaybackOptions){.path = arguments->operands[0], .without_clusters = true}, error);
    if (!playback)
        return false;
    TraceTotals totals = {.bounds = BOX_EMPTY};
    bool ok = check_trace(playback, &totals, error);
    if (ok)
        print_trace(arguments, playback, &totals);
    trace_totals_free(&totals);
    playback_close(playback);
    return ok;
}

static bool run_info(const Arguments *arguments, Error *error) {
    return (gltf_is_model_path(arguments->operands[0]) ? describe_gltf : describe_trace)(arguments, error);
}

const Command info_command = {
    .name = "info",
    .operands = "FILE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Describe and check a trace or a glTF file, without a GPU",
    .description = "Triangles are summed over instances. For a trace, counts are the most that any one frame has,\n"
                   "and the bounds hold every frame.",
    .examples = {"vsmsim info level.glb", "vsmsim info --json capture.jsonl.zst"},
    .run = run_info,
};
