#include "base/json_writer.h"
#include "base/memory.h"
#include "base/text.h"
#include "cli/import_options.h"
#include "cli/replay_options.h"
#include "cli/table.h"
#include "run/import_run.h"
#include "trace/limits.h"

static const Option own_options[] = {
    {"output", OPTION_TEXT, "TRACE", "The trace to write, compressed if it ends in .zst; default: NAME.jsonl",
     .letter = 'o'},
    {"pack", OPTION_FLAG, .help = "Copy the files that the trace needs beside it, so that its folder can move"},
    {"frames", OPTION_INTEGER, "N", "Write exactly N frames", .min = 1, .max = MAX_FRAME_GAP},
    {"resolution", OPTION_TEXT, "WxH", .help = "Default: 1920x1080"},
    {0},
};

static bool check_output(const Arguments *arguments, const ImportRun *run, Error *error) {
    return !text_equal(run->trace_path, "-") || !(run->packs || arguments->json) ||
           fail_input(error, "--%s needs a file after -o, not standard output", run->packs ? "pack" : "json");
}

static bool parse_model_options(const Arguments *arguments, ImportOptions *options, Error *error) {
    const char *resolution = argument_text(arguments, "resolution", NULL);
    bool ok = import_options_parse(arguments, options, error) &&
              (!resolution || parse_resolution(resolution, options->resolution, error));
    options->frames = (uint64_t)argument_integer(arguments, "frames", 0);
    return ok;
}

static bool refuse_model_options(const Arguments *arguments, Error *error) {
    const char *misplaced = import_option_given(arguments);
    if (misplaced || argument_given(arguments, "frames") || argument_given(arguments, "resolution"))
        return fail_input(error, "%s is not a glTF file, and a trace is packed as it is: leave out --%s",
                          arguments->operands[0], misplaced ? misplaced : "frames and --resolution");
    return true;
}

static void print_json(const ImportRun *run) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_write_text(&json, "trace", run->trace_path);
    if (gltf_is_model_path(run->source)) {
        json_write_integer(&json, "frames", (int64_t)run->report.frames);
        json_write_integer(&json, "instances", (int64_t)run->report.instances);
        json_write_integer(&json, "triangles", (int64_t)run->report.triangles);
        json_write_integer(&json, "lights", (int64_t)run->report.lights);
        material_counts_write(&run->report.materials, &json);
    }
    json_begin_array(&json, "notes");
    for (size_t i = 0; i < arrlenu(run->report.notes); i++) {
        json_begin_object(&json, NULL);
        json_write_text(&json, "topic", run->report.notes[i].topic);
        json_write_text(&json, "text", run->report.notes[i].text);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_begin_array(&json, "packed");
    for (size_t i = 0; i < arrlenu(run->pack.copies); i++)
        json_write_text(&json, NULL, run->pack.copies[i]);
    json_end_array(&json);
    json_end_object(&json);
}

static void print_text(const ImportRun *run) {
    bool to_stdout = text_equal(run->trace_path, "-");
    FILE *stream = to_stdout ? stderr : stdout;
    import_report_print(&run->report, stream);
    for (size_t i = 0; i < arrlenu(run->pack.copies); i++)
        print_styled(stream, STYLE_PLAIN, "%-10s %s", "packed", run->pack.copies[i]);
    if (!to_stdout)
        print_styled(stream, STYLE_GOOD, "%-10s %s", "wrote", run->trace_path);
}

static bool run_import(const Arguments *arguments, Error *error) {
    ImportRun run = {arguments->operands[0], .packs = argument_given(arguments, "pack")};
    bool is_model = gltf_is_model_path(run.source);
    if (!is_model && (!run.packs || text_equal(run.source, "-")))
        return fail_input(error, "%s: import takes a .gltf or .glb file, or with --pack a trace's file", run.source);
    import_run_name_trace(&run, argument_text(arguments, "output", NULL));
    ImportOptions options = {0};
    bool ok = check_output(arguments, &run, error) &&
              (is_model ? parse_model_options(arguments, &options, error) : refuse_model_options(arguments, error)) &&
              import_run(&run, &options, error);
    if (ok)
        (arguments->json ? print_json : print_text)(&run);
    import_options_free(&options);
    import_run_free(&run);
    return ok;
}

const Command import_command = {
    .name = "import",
    .operands = "SCENE",
    .min_operands = 1,
    .max_operands = 1,
    .summary = "Make a trace from a glTF file, or pack a trace with its files",
    .description = "Uses the file's camera, lights and animation, adds what is missing, and says what it chose.\n"
                   "Commands that replay take a glTF file directly, with the same options.",
    .options = {own_options, model_options},
    .examples = {"vsmsim import level.glb -o level.jsonl",
                 "vsmsim import level.glb --path walk --instances 'Tree*:wpo.amplitude=0.3,nanite=false' -o walk.jsonl",
                 "vsmsim import level.glb --camera-path flight.csv --path-space unreal -o flight.jsonl",
                 "vsmsim import walk.jsonl --pack -o handover/"},
    .run = run_import,
};
