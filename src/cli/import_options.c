#include "cli/import_options.h"

#include "base/memory.h"
#include "base/memory_file.h"
#include "base/output_file.h"
#include "base/text.h"
#include "cli/table.h"
#include "trace/limits.h"

#include <string.h>

const Option model_options[] = {
    {"scale", OPTION_REAL, "METRES", "glTF: the length of one unit; default: 1", .min = 1e-6, .max = MAX_SCALE},
    {"camera", OPTION_TEXT, "NAME|INDEX", .help = "glTF: which of the file's cameras; default: the first that moves"},
    {"path", OPTION_CHOICE, MADE_PATH_CHOICES, .help = "glTF: make a camera path; default without a camera: orbit"},
    {"camera-path", OPTION_INPUT, "FILE",
     .help = "glTF: a camera path: a CSV table, an Unreal capture, BugItGo lines, TUM or KITTI"},
    {"path-space", OPTION_CHOICE, PATH_SPACE_CHOICES, .help = "Its axes and units; default: the format's own, or gltf"},
    {"path-origin", OPTION_TEXT, "X,Y,Z", .help = "Where its origin lies in the scene, in metres with Y up"},
    {"path-rate", OPTION_REAL, "HZ", "Its rows a second, if they have no time", .min = MIN_FPS, .max = MAX_FPS},
    {"fov", OPTION_REAL, "DEGREES", "glTF: the horizontal field of view; default: the camera's or path's, or 90",
     .min = MIN_FOV_DEGREES, .max = MAX_FOV_DEGREES},
    {"animation", OPTION_TEXT, "NAME|INDEX|all|none", .help = "glTF: what plays; default: all"},
    {"sun", OPTION_TEXT, "X,Y,Z", .help = "glTF: add a sun that shines this way; default without lights: 0.4,-1,0.3"},
    {"light-range", OPTION_REAL, "METRES", "glTF: for lights that give none; default: 10", .min = MIN_RANGE,
     .max = MAX_RANGE},
    {"instances", OPTION_TEXT, "PATTERN:FIELD=VALUE,...|FILE.csv", .help = "glTF: instance fields by name; repeatable"},
    {"fps", OPTION_REAL, "N", "glTF: frames a second; default: 60", .min = MIN_FPS, .max = MAX_FPS},
    {"duration", OPTION_REAL, "SECONDS", "glTF: the trace's length; default: the camera's, or 10", .min = 1e-6,
     .max = MAX_TIME},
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
    for (const char *rule; (rule = argument_at(arguments, "instances", arrlenu(options->rules)));) {
        output_protect(rule); // if it is a file
        arrput(options->rules, rule);
    }
    if (!check_camera_options(arguments, error) || !parse_vector(arguments, "sun", &options->sun, error) ||
        !parse_vector(arguments, "path-origin", &options->path_file.origin, error))
        return false;
    return !options->has_sun || vec3_length(options->sun) > 0 || fail_input(error, "--sun needs a direction, not zero");
}

void import_options_free(ImportOptions *options) {
    arrfree(options->rules);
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
    const char *given = import_option_given(arguments);
    for (size_t i = 0; i < arguments->operand_count; i++)
        if (gltf_is_model_path(arguments->operands[i]))
            return true;
    return !given || fail_input(error, "--%s is for a glTF file; a trace is replayed as it is written", given);
}

bool import_for_playback(const Arguments *arguments, PlaybackOptions *playback, Error *error) {
    if (!gltf_is_model_path(playback->path))
        return options_have_a_model(arguments, error);
    ImportOptions options;
    ImportReport report = {0};
    ImportTarget target = {.model_reference = basename(playback->path)};
    bool ok = import_options_parse(arguments, &options, error) &&
              (target.stream = memory_file_stream(&playback->lines_path, error)) != NULL;
    memcpy(options.resolution, playback->resolution, sizeof options.resolution);
    ok = ok && import_model(playback->path, &options, &target, &report, error);
    if (ok)
        import_report_print(&report, stderr);
    import_report_free(&report);
    import_options_free(&options);
    return ok;
}
