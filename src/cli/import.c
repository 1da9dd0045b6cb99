#include "base/file.h"
#include "base/folder.h"
#include "base/json_writer.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/import_options.h"
#include "cli/replay_options.h"
#include "cli/table.h"
#include "import/pack.h"
#include "run/trace_check.h"
#include "trace/limits.h"

#include <string.h>

static const Option own_options[] = {
    {"output", OPTION_TEXT, "TRACE", "The trace to write, compressed if it ends in .zst; default: NAME.jsonl",
     .letter = 'o'},
    {"pack", OPTION_FLAG, .help = "Copy the files that the trace needs beside it, so that its folder can move"},
    {"frames", OPTION_INTEGER, "N", "Write exactly N frames", .min = 1, .max = MAX_FRAME_GAP},
    {"resolution", OPTION_TEXT, "WxH", .help = "Default: 1920x1080"},
    {0},
};

typedef struct {
    const Arguments *arguments;
    const char *source;
    bool is_model, packs, to_stdout;
    char *trace_path;
    OutputFile output;
    Pack pack;
    ImportReport report;
} Job;

// Without -o, or with a folder, the trace is named after the source.
static char *choose_trace_path(const Job *job) {
    const char *given = argument_text(job->arguments, "output", NULL);
    if (given && !text_ends_with(given, "/") && !path_is_folder(given))
        return copy_text(given);
    const char *base = basename(job->source);
    char *name = job->is_model ? format_text("%.*s.jsonl", (int)(strrchr(base, '.') - base), base) : copy_text(base);
    char *path = given ? path_join(given, name) : copy_text(name);
    free(name);
    return path;
}

static bool open_output(Job *job, Error *error) {
    if (job->to_stdout && (job->packs || job->arguments->json))
        return fail_input(error, "--%s needs a file after -o, not standard output", job->packs ? "pack" : "json");
    char *folder = path_beside(job->trace_path, ".");
    bool ok = (!job->packs || folder_create(folder, error)) && output_open(&job->output, job->trace_path, error);
    free(folder);
    return ok;
}

// A trace on a pipe has no folder to be relative to.
static char *name_model(Job *job, Error *error) {
    if (job->packs) {
        const char *copy = pack_model(&job->pack, job->source, error);
        return copy ? copy_text(copy) : NULL;
    }
    if (job->output.partial_path)
        return path_relative_to(job->trace_path, job->source, error);
    char *from_root = path_relative_to("/", job->source, error);
    char *absolute = from_root ? format_text("/%s", from_root) : NULL;
    free(from_root);
    return absolute;
}

// The trace is played first, so that nothing is written that a replay would refuse.
static bool write_checked(Job *job, const char *bytes, size_t size, Error *error) {
    if (!check_trace_bytes(job->trace_path, bytes, size, error))
        return fail_within(error, "%s: its trace would not replay", job->source);
    fwrite(bytes, 1, size, job->output.stream);
    return true;
}

static bool make_trace(Job *job, const ImportOptions *options, const char *reference, Error *error) {
    char *bytes = NULL;
    size_t size = 0;
    ImportTarget target = {open_text_stream(&bytes, &size), text_ends_with(job->trace_path, ".zst"), reference};
    bool ok = import_model(job->source, options, &target, &job->report, error);
    fclose(target.stream);
    ok = ok && write_checked(job, bytes, size, error);
    free(bytes);
    return ok;
}

static bool write_from_model(Job *job, Error *error) {
    ImportOptions options;
    const char *resolution = argument_text(job->arguments, "resolution", NULL);
    bool ok = import_options_parse(job->arguments, &options, error) &&
              (!resolution || parse_resolution(resolution, options.resolution, error));
    options.frames = (uint64_t)argument_integer(job->arguments, "frames", 0);
    char *reference = ok ? name_model(job, error) : NULL;
    ok = reference && make_trace(job, &options, reference, error);
    free(reference);
    import_options_free(&options);
    return ok;
}

static bool write_from_trace(Job *job, Error *error) {
    const char *misplaced = import_option_given(job->arguments);
    if (misplaced || argument_given(job->arguments, "frames") || argument_given(job->arguments, "resolution"))
        return fail_input(error, "%s is not a glTF file, and a trace is packed as it is: leave out --%s", job->source,
                          misplaced ? misplaced : "frames and --resolution");
    return check_trace_file(job->source, error) &&
           pack_trace(&job->pack, job->source, &job->output, text_ends_with(job->trace_path, ".zst"), error);
}

static void print_json(const Job *job) {
    JsonWriter json = {.stream = stdout, .indented = true};
    json_begin_object(&json, NULL);
    json_write_text(&json, "trace", job->trace_path);
    if (job->is_model) {
        json_write_integer(&json, "frames", (int64_t)job->report.frames);
        json_write_integer(&json, "instances", (int64_t)job->report.instances);
        json_write_integer(&json, "triangles", (int64_t)job->report.triangles);
        json_write_integer(&json, "lights", (int64_t)job->report.lights);
        material_counts_write(&job->report.materials, &json);
    }
    json_begin_array(&json, "notes");
    for (size_t i = 0; i < arrlenu(job->report.notes); i++) {
        json_begin_object(&json, NULL);
        json_write_text(&json, "topic", job->report.notes[i].topic);
        json_write_text(&json, "text", job->report.notes[i].text);
        json_end_object(&json);
    }
    json_end_array(&json);
    json_begin_array(&json, "packed");
    for (size_t i = 0; i < arrlenu(job->pack.copies); i++)
        json_write_text(&json, NULL, job->pack.copies[i]);
    json_end_array(&json);
    json_end_object(&json);
}

static void print_text(const Job *job) {
    FILE *stream = job->to_stdout ? stderr : stdout;
    import_report_print(&job->report, stream);
    for (size_t i = 0; i < arrlenu(job->pack.copies); i++)
        print_styled(stream, STYLE_PLAIN, "%-10s %s", "packed", job->pack.copies[i]);
    if (!job->to_stdout)
        print_styled(stream, STYLE_GOOD, "%-10s %s", "wrote", job->trace_path);
}

static bool run_import(const Arguments *arguments, Error *error) {
    Job job = {arguments, arguments->operands[0], .packs = argument_given(arguments, "pack")};
    job.is_model = gltf_is_model_path(job.source);
    if (!job.is_model && (!job.packs || strcmp(job.source, "-") == 0))
        return fail_input(error, "%s: import takes a .gltf or .glb file, or with --pack a trace's file", job.source);
    job.pack.trace_path = job.trace_path = choose_trace_path(&job);
    job.to_stdout = strcmp(job.trace_path, "-") == 0;
    bool ok = open_output(&job, error) && (job.is_model ? write_from_model : write_from_trace)(&job, error) &&
              output_commit(&job.output, error);
    if (ok)
        (arguments->json ? print_json : print_text)(&job);
    output_discard(&job.output);
    import_report_free(&job.report);
    pack_free(&job.pack);
    free(job.trace_path);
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
