#include "cli/import_options.h"

#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/table.h"
#include "run/import_run.h"
#include "run/trace_what_ifs.h"
#include "trace/limits.h"

#include <string.h>

// The help of an option that only a glTF file takes starts with this. The others are the what-ifs.
#define MODEL_ONLY "glTF: "

const Option model_options[] = {
    {"scale", OPTION_REAL, "METRES", MODEL_ONLY "the length of one unit; default: 1", .min = 1e-6, .max = MAX_SCALE},
    {"camera", OPTION_TEXT, "NAME|INDEX",
     .help = MODEL_ONLY "which of the file's cameras; default: the first that moves"},
    {"path", OPTION_CHOICE, MADE_PATH_CHOICES,
     .help = "Make a camera path; default for a glTF file without a camera: orbit"},
    {"camera-path", OPTION_INPUT, "FILE",
     .help = "Follow this path instead: a CSV table, an Unreal capture, BugItGo lines, TUM or KITTI"},
    {"path-space", OPTION_CHOICE, PATH_SPACE_CHOICES, .help = "Its axes and units; default: the format's own, or gltf"},
    {"path-origin", OPTION_TEXT, "X,Y,Z", .help = "Where its origin lies in the scene, in metres with Y up"},
    {"path-rate", OPTION_REAL, "HZ", "Its rows a second, if they have no time", .min = MIN_FPS, .max = MAX_FPS},
    {"fov", OPTION_REAL, "DEGREES", "The horizontal field of view; default: the camera's or path's, or 90",
     .min = MIN_FOV_DEGREES, .max = MAX_FOV_DEGREES},
    {"animation", OPTION_TEXT, "NAME|INDEX|all|none", .help = MODEL_ONLY "what plays; default: all"},
    {"sun", OPTION_TEXT, "X,Y,Z",
     .help = "Aim a trace's sun this way, or add one; default for a glTF file without lights: 0.4,-1,0.3"},
    {"light-range", OPTION_REAL, "METRES", MODEL_ONLY "for lights that give none; default: 10", .min = MIN_RANGE,
     .max = MAX_RANGE},
    {"instances", OPTION_TEXT, "PATTERN:FIELD=VALUE,...|FILE.csv",
     .help = "Give fields to the instances whose id or group matches; repeatable"},
    {"lights", OPTION_TEXT, "PATTERN:FIELD=VALUE,...|FILE.csv",
     .help = "The same for lights, such as 'Torch*:cast_shadow=false'"},
    {"fps", OPTION_REAL, "N", MODEL_ONLY "frames a second; default: 60", .min = MIN_FPS, .max = MAX_FPS},
    {"duration", OPTION_REAL, "SECONDS", MODEL_ONLY "the trace's length; default: the camera's or the walk's, or 10",
     .min = 1e-6, .max = MAX_TIME},
    {0},
};

static bool parse_vector(const Arguments *arguments, const char *name, Vec3 *vector, Error *error) {
    const char *text = argument_text(arguments, name, "0,0,0");
    char *copy = copy_text(text);
    char *rest = copy;
    double parts[3] = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < 3; i++)
        ok = rest && text_to_number(text_trim(strsep(&rest, ",")), &parts[i]) && fabs(parts[i]) <= MAX_DISTANCE;
    ok = ok && !rest;
    free(copy);
    *vector = (Vec3){parts[0], parts[1], parts[2]};
    return ok || fail_input(error, "--%s takes three numbers, such as 1,-2,0.5, not '%s'", name, text);
}

static bool check_camera_options(const Arguments *arguments, Error *error) {
    bool has_file = argument_given(arguments, "camera-path");
    if (argument_given(arguments, "camera") + argument_given(arguments, "path") + has_file > 1)
        return fail_input(error, "give only one of --camera, --path and --camera-path");
    static const char *const for_files[] = {"path-space", "path-origin", "path-rate"};
    for (size_t i = 0; i < COUNT_OF(for_files); i++)
        if (!has_file && argument_given(arguments, for_files[i]))
            return fail_input(error, "--%s needs --camera-path", for_files[i]);
    return true;
}

static bool read_rules(const Arguments *arguments, FieldRules rules[TARGET_COUNT], Error *error) {
    for (FieldTarget target = 0; target < TARGET_COUNT; target++) {
        rules[target].target = target;
        const char *rule;
        for (size_t i = 0; (rule = argument_at(arguments, FIELD_TARGET_NAMES[target], i)); i++) {
            output_protect(rule); // if it is a file
            if (!field_rules_read(&rules[target], rule, error))
                return false;
        }
    }
    return true;
}

bool import_options_parse(const Arguments *arguments, ImportOptions *options, Error *error) {
    *options = (ImportOptions){
        .scale = argument_real(arguments, "scale", 0),
        .fps = argument_real(arguments, "fps", 0),
        .duration = argument_real(arguments, "duration", 0),
        .camera = argument_text(arguments, "camera", NULL),
        .path_file = {.file = argument_text(arguments, "camera-path", NULL),
                      .space = (PathSpace)argument_integer(arguments, "path-space", PATH_SPACE_DEFAULT),
                      .rate = argument_real(arguments, "path-rate", 0)},
        .has_made_path = argument_given(arguments, "path"),
        .made_path = (MadePathKind)argument_integer(arguments, "path", MADE_ORBIT),
        .fov = argument_real(arguments, "fov", 0),
        .animation = argument_text(arguments, "animation", NULL),
        .has_sun = argument_given(arguments, "sun"),
        .light_range = argument_real(arguments, "light-range", 0),
    };
    if (!read_rules(arguments, options->rules, error) || !check_camera_options(arguments, error) ||
        !parse_vector(arguments, "sun", &options->sun, error) ||
        !parse_vector(arguments, "path-origin", &options->path_file.origin, error))
        return false;
    return !options->has_sun || vec3_length(options->sun) > 0 || fail_input(error, "--sun needs a direction, not zero");
}

void import_options_free(ImportOptions *options) {
    for (FieldTarget target = 0; target < TARGET_COUNT; target++)
        field_rules_free(&options->rules[target]);
}

const char *import_option_given(const Arguments *arguments) {
    for (const Option *option = model_options; option->name; option++)
        if (argument_given(arguments, option->name))
            return option->name;
    return NULL;
}

void import_report_print(const ImportReport *report, FILE *stream) {
    for (size_t i = 0; i < arrlenu(report->notes); i++)
        print_styled(stream, STYLE_PLAIN, "%-10s %s", report->notes[i].topic, report->notes[i].text);
}

static bool options_have_a_model(const Arguments *arguments, Error *error) {
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (gltf_is_model_path(arguments->operands[i]))
            return true;
    for (const Option *option = model_options; option->name; option++)
        if (text_starts_with(option->help, MODEL_ONLY) && argument_given(arguments, option->name))
            return fail_input(error, "--%s is for a glTF file, not for a trace", option->name);
    return true;
}

bool import_options_check(const Arguments *arguments, Error *error) {
    ImportOptions options;
    bool ok = import_options_parse(arguments, &options, error) && options_have_a_model(arguments, error);
    import_options_free(&options);
    return ok;
}

// The what-ifs as they were given, or NULL.
static char *what_if_text(const Arguments *arguments) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = NULL;
    for (size_t i = 0; i < arrlenu(arguments->given); i++) {
        const Option *option = model_options;
        while (option->name && option != arguments->given[i].option)
            option++;
        if (!option->name || text_starts_with(option->help, MODEL_ONLY))
            continue;
        const char *gap = stream ? " " : "";
        stream = stream ? stream : open_text_stream(&text, &length);
        fprintf(stream, "%s--%s ", gap, option->name);
        text_write(stream, arguments->given[i].text, ESCAPE_SHELL);
    }
    if (stream)
        fclose(stream);
    return text;
}

static bool import_and_report(ImportOptions *options, PlaybackOptions *playback, Error *error) {
    ImportReport report = {0};
    bool ok = import_into_memory(options, playback, &report, error);
    if (ok)
        import_report_print(&report, stderr);
    import_report_free(&report);
    return ok;
}

bool import_for_playback(const Arguments *arguments, PlaybackOptions *playback, Error *error) {
    bool is_model = !playback->lines_path && gltf_is_model_path(playback->path);
    if (!is_model && !options_have_a_model(arguments, error))
        return false;
    char *text = what_if_text(arguments);
    if (text) {
        playback->what_ifs = what_ifs_create();
        playback->what_ifs->options = text;
    }
    ImportOptions options;
    bool ok = import_options_parse(arguments, &options, error) &&
              (is_model ? import_and_report(&options, playback, error)
                        : !text || what_ifs_prepare(playback, &options, error));
    if (ok && !is_model && text && playback->what_ifs->path.poses)
        print_styled(stderr, STYLE_PLAIN, "%-10s %s", "camera", playback->what_ifs->path.description);
    import_options_free(&options);
    return ok;
}
