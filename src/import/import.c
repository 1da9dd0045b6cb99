#include "import/import.h"

#include "base/file.h"
#include "base/memory.h"
#include "base/output_file.h"
#include "base/text.h"
#include "import/node_fields.h"
#include "trace/limits.h"

#include <errno.h>
#include <inttypes.h>
#include <string.h>

#define SCENE_ID "scene"
#define SUN_ID "sun"
#define DEFAULT_SUN ((Vec3){0.4, -1, 0.3})
#define ALL_ANIMATIONS (NONE - 1)

enum { DEFAULT_FPS = 60, DEFAULT_SECONDS = 10, DEFAULT_FOV = 90, DEFAULT_WIDTH = 1920, DEFAULT_HEIGHT = 1080 };

typedef struct {
    ImportOptions options; // with the defaults filled in
    ImportReport *report;
    Gltf *gltf;
    Survey survey;
    NodeFields *fields[TARGET_COUNT];
    uint32_t animation; // or NONE, or ALL_ANIMATIONS
    uint32_t camera;    // a node, or NONE for `path`
    CameraPath path;
    bool fps_given;
} Import;

#define note(import, topic, ...) arrput((import)->report->notes, ((ImportNote){topic, format_text(__VA_ARGS__)}))

void import_report_free(ImportReport *report) {
    for (size_t i = 0; i < arrlenu(report->notes); i++)
        free(report->notes[i].text);
    arrfree(report->notes);
}

static const char *plural(uint64_t count) {
    return count == 1 ? "" : "s";
}

// Finds a name, or else an index, in an stb_ds array.
static bool choose_by_name(const char **names, const char *what, const char *wanted, uint32_t *index, Error *error) {
    char list[512] = "";
    for (*index = 0; *index < arrlenu(names); ++*index) {
        if (strcmp(names[*index], wanted) == 0)
            return true;
        snprintf(list + strlen(list), sizeof list - strlen(list), "%s'%s'", *index ? ", " : "", names[*index]);
    }
    double number;
    if (!text_to_number(wanted, &number) || number < 0 || number >= *index || number != floor(number))
        return fail_input(error, "the model has no %s '%s'; it has %s", what, wanted, *list ? list : "none");
    *index = (uint32_t)number;
    return true;
}

static GltfPlaying playing(const Import *import) {
    if (import->animation == ALL_ANIMATIONS)
        return (GltfPlaying){0, import->gltf->animation_count};
    return import->animation == NONE ? (GltfPlaying){0} : (GltfPlaying){import->animation, import->animation + 1};
}

// Of the longest that plays and moves this node; NONE stands for any node.
static double animation_seconds(const Import *import, uint32_t node) {
    double seconds = 0;
    for (uint32_t i = playing(import).first; i < playing(import).end; i++)
        if (node == NONE || gltf_node_moves(import->gltf, node, i))
            seconds = MAX(seconds, import->gltf->animations[i].duration);
    return seconds;
}

static bool choose_animation(Import *import, Error *error) {
    const Gltf *gltf = import->gltf;
    const char *wanted = import->options.animation ? import->options.animation : "all";
    const char **names = NULL;
    for (uint32_t i = 0; i < gltf->animation_count; i++)
        arrput(names, gltf->animations[i].name);
    bool named = choose_by_name(names, "animation", wanted, &import->animation, error);
    arrfree(names);
    if (!named && strcmp(wanted, "all") != 0 && strcmp(wanted, "none") != 0)
        return false;
    if (!named)
        import->animation = strcmp(wanted, "all") == 0 ? ALL_ANIMATIONS : NONE;
    double seconds = animation_seconds(import, NONE);
    if (gltf->animation_count == 0 || import->animation == NONE)
        note(import, "animation", "none");
    else if (named || gltf->animation_count == 1)
        note(import, "animation", "'%s', %.4g s, looped", gltf->animations[named ? import->animation : 0].name,
             seconds);
    else
        note(import, "animation", "all %u at once, up to %.4g s, looped; --animation picks one", gltf->animation_count,
             seconds);
    return true;
}

static bool choose_file_camera(Import *import, Error *error) {
    const char **names = NULL;
    uint32_t *nodes = NULL;
    for (uint32_t node = 0; node < import->gltf->node_count; node++) {
        if (import->gltf->nodes[node].camera) {
            arrput(names, import->gltf->nodes[node].name);
            arrput(nodes, node);
        }
    }
    // Without a choice, a camera that moves says more than one that does not.
    uint32_t index = 0;
    for (size_t i = arrlenu(nodes); i-- > 0;)
        index = animation_seconds(import, nodes[i]) > 0 ? (uint32_t)i : index;
    bool ok = !import->options.camera || choose_by_name(names, "camera", import->options.camera, &index, error);
    if (ok && nodes) {
        import->camera = nodes[index];
        note(import, "camera", "the file's '%s', which %s%s", names[index],
             animation_seconds(import, import->camera) > 0 ? "moves" : "stands still; --path makes one that moves",
             arrlen(nodes) > 1 ? "; --camera picks another" : "");
    }
    arrfree(names);
    arrfree(nodes);
    return ok;
}

static double field_of_view(const Import *import) {
    return import->options.fov > 0 ? import->options.fov : DEFAULT_FOV;
}

static double natural_seconds(const Import *import) {
    if (import->options.duration > 0)
        return import->options.duration;
    double camera_seconds = import->camera == NONE ? 0 : animation_seconds(import, import->camera);
    return camera_seconds > 0 ? camera_seconds : MAX(DEFAULT_SECONDS, animation_seconds(import, NONE));
}

static void make_path(Import *import) {
    const ImportOptions *options = &import->options;
    // choose_length() refuses a longer one.
    double seconds =
        MIN(MAX(natural_seconds(import), (double)options->frames / options->fps), MAX_FRAME_GAP / options->fps);
    MadePathOptions made = {options->made_path,
                            seconds,
                            options->duration == 0 && options->frames == 0,
                            field_of_view(import),
                            {options->resolution[0], options->resolution[1]}};
    import->path = camera_path_make(&made, &import->survey);
    note(import, "camera", "%s%s%s", options->has_made_path ? "" : "the file has none, so ", import->path.description,
         options->has_made_path ? "" : "; see --path and --camera-path");
}

static bool read_path(Import *import, Error *error) {
    if (!camera_path_read(&import->path, &import->options.path_file, error))
        return false;
    note(import, "camera", "%s", import->path.description);
    import->path.poses_are_frames &= !import->fps_given;
    camera_path_warn_if_far(&import->path, import->survey.focus);
    return true;
}

static bool choose_camera(Import *import, Error *error) {
    import->camera = NONE;
    if (import->options.path_file.file)
        return read_path(import, error);
    if (!import->options.has_made_path && !choose_file_camera(import, error))
        return false;
    if (import->camera == NONE)
        make_path(import);
    return true;
}

static double poses_within(const CameraPath *path, double seconds) {
    size_t count = arrlenu(path->poses);
    while (seconds > 0 && path->poses[count - 1].time >= seconds)
        count--;
    return (double)count;
}

static bool choose_length(Import *import, Error *error) {
    const ImportOptions *options = &import->options;
    double frames = MAX(1, round(natural_seconds(import) * options->fps));
    if (options->made_path == MADE_WALK && options->duration == 0)
        frames = MAX(1, round(camera_path_duration(&import->path) * options->fps));
    if (options->path_file.file && options->duration == 0)
        frames = frames_through(camera_path_duration(&import->path), options->fps);
    if (import->path.poses_are_frames)
        frames = poses_within(&import->path, options->duration);
    if (options->frames > 0)
        frames = (double)options->frames;
    if (!(frames <= MAX_FRAME_GAP))
        return fail_input(error, "the trace would have %.0f frames, past the limit of %d; %sset --duration", frames,
                          MAX_FRAME_GAP, options->path_file.file ? "check that the path's times are seconds, or " : "");
    import->report->frames = (uint64_t)frames;
    char pace[64] = "at the capture's own times";
    if (!import->path.poses_are_frames)
        snprintf(pace, sizeof pace, "at %g a second", options->fps);
    note(import, "frames", "%.0f %s, %ux%u", frames, pace, options->resolution[0], options->resolution[1]);
    return true;
}

static bool may_shine(const Import *import, uint32_t node) {
    return gltf_light_may_shine(import->gltf, node, playing(import));
}

static bool lacks_range(const Import *import, uint32_t node) {
    const GltfLight *light = import->gltf->nodes[node].light;
    return light && light->type != GLTF_LIGHT_DIRECTIONAL && light->range == 0 && may_shine(import, node);
}

static void choose_lights(Import *import) {
    uint64_t counts[GLTF_LIGHT_TYPES] = {0};
    uint64_t without_range = 0, dark = 0;
    for (uint32_t node = 0; node < import->gltf->node_count; node++) {
        if (may_shine(import, node))
            counts[import->gltf->nodes[node].light->type]++;
        else
            dark += import->gltf->nodes[node].light != NULL;
        without_range += lacks_range(import, node);
    }
    if (dark > 0)
        note(import, "dark", "%" PRIu64 " light%s left out for being hidden, black or of intensity 0", dark,
             plural(dark));
    ImportOptions *options = &import->options;
    uint64_t total = counts[0] + counts[1] + counts[2] + counts[3];
    if (total > 0)
        note(import, "lights",
             "the file's %" PRIu64 " directional, %" PRIu64 " spot, %" PRIu64 " point and %" PRIu64 " rect",
             counts[GLTF_LIGHT_DIRECTIONAL], counts[GLTF_LIGHT_SPOT], counts[GLTF_LIGHT_POINT],
             counts[GLTF_LIGHT_RECT]);
    if (without_range > 0)
        note(import, "range", "%g m for the %" PRIu64 " light%s without one; see --light-range", options->light_range,
             without_range, plural(without_range));
    const char *reason = options->has_sun ? "" : "the file has no light, so ";
    options->sun = options->has_sun ? options->sun : DEFAULT_SUN;
    options->has_sun |= total == 0;
    if (options->has_sun)
        note(import, "sun", "%sadded a sun that shines along %g,%g,%g%s", reason, options->sun.x, options->sun.y,
             options->sun.z, *reason ? "; see --sun" : "");
    import->report->lights = total + options->has_sun;
}

static bool path_stays_inside(const Import *import, const Placement *sky) {
    for (size_t i = 0; i < arrlenu(import->path.poses); i++)
        if (!sky_surrounds(sky, import->path.poses[i].position))
            return false;
    return true;
}

static void spare_skies(Import *import) {
    for (size_t i = 0; i < arrlenu(import->survey.placements); i++) {
        const Placement *placement = &import->survey.placements[i];
        if (!placement->is_sky)
            continue;
        bool hidden = !path_stays_inside(import, placement);
        node_fields_set_defaults(import->fields[TARGET_INSTANCES], placement->number,
                                 hidden ? "cast_shadow=false,surface=unlit,visible=false"
                                        : "cast_shadow=false,surface=unlit");
        note(import, "sky",
             "'%s' encloses the scene%s, so it has %scast_shadow=false and surface=unlit unless you say otherwise",
             placement->name, hidden ? " but not the camera" : "", hidden ? "visible=false, " : "");
    }
}

// Ahead of the camera, since a walk passes through what is hidden.
static void choose_instance_fields(Import *import, const char *model) {
    NodeFields *fields = import->fields[TARGET_INSTANCES] =
        node_fields_create(import->gltf, SCENE_ID, TARGET_INSTANCES);
    node_fields_read_extras(fields);
    node_fields_apply(fields, &import->options.rules[TARGET_INSTANCES], NULL, model);
    for (size_t i = 0; import->options.made_path == MADE_WALK && i < arrlenu(import->survey.placements); i++) {
        Placement *placement = &import->survey.placements[i];
        const FieldValue *visible = node_field(fields, placement->number, FIELD_VISIBLE);
        const FieldValue *surface = node_field(fields, placement->number, FIELD_SURFACE);
        placement->is_hidden |= visible && visible->numbers[0] == 0;
        placement->is_water = surface && text_equal(surface->text, "water");
    }
}

static void choose_light_fields(Import *import, const char *model) {
    NodeFields *fields = import->fields[TARGET_LIGHTS] = node_fields_create(import->gltf, SCENE_ID, TARGET_LIGHTS);
    node_fields_apply(fields, &import->options.rules[TARGET_LIGHTS], import->options.has_sun ? SUN_ID : NULL, model);
}

static void check_unit(const Import *import) {
    Box focus = import->survey.focus;
    double width = box_width(focus), height = focus.max.y - focus.min.y, scale = import->options.scale;
    if (survey_looks_too_large(&import->survey))
        warning("%.0f m wide and %.0f m high is large for a level, and a wrong unit changes every cost; "
                "for centimetres give --scale %g, and for millimetres --scale %g",
                width, height, scale / 100, scale / 1000);
    else if (survey_looks_too_small(&import->survey))
        warning("%.3g m wide and %.3g m high is small for a level, and a wrong unit changes every cost; "
                "if centimetres were converted twice, give --scale %g",
                width, height, scale * 100);
}

static bool open_model(Import *import, const char *model, Error *error) {
    import->gltf = gltf_open(model, error);
    if (!import->gltf || !survey_model(&import->survey, import->gltf, import->options.scale, error))
        return false;
    for (uint32_t i = 0; i < import->gltf->file_count; i++) {
        char *path = path_beside(model, import->gltf->files[i]);
        output_protect(path);
        free(path);
    }
    ImportReport *report = import->report;
    report->instances = arrlenu(import->survey.placements);
    report->triangles = import->survey.triangles;
    report->materials = gltf_material_counts(import->gltf);
    Vec3 size = vec3_scale(box_extent(import->survey.bounds), 2);
    note(import, "scene", "%s instance%s, %s triangle%s", number_text_grouped((double)report->instances).text,
         plural(report->instances), number_text_grouped((double)report->triangles).text, plural(report->triangles));
    arrput(report->notes, ((ImportNote){"materials", material_counts_text(&report->materials)}));
    note(import, "size", "%.4g by %.4g m and %.4g m high, with one unit as %g m; see --scale", size.x, size.z, size.y,
         import->options.scale);
    check_unit(import);
    choose_instance_fields(import, model);
    return true;
}

static void write_scene(const Import *import, const char *model_reference, VsmTrace *trace) {
    vsmtrace_scene(trace, SCENE_ID, model_reference);
    if (import->options.scale != 1)
        vsmtrace_number(trace, "scale", import->options.scale);
    if (import->animation != ALL_ANIMATIONS)
        vsmtrace_text(trace, "animation",
                      import->animation == NONE ? NULL : import->gltf->animations[import->animation].name);
    uint64_t changed = node_fields_write(import->fields[TARGET_INSTANCES], trace);
    note(import, "instances",
         "%s have fields of their own (--instances, extras); the defaults are nanite=true, "
         "cast_shadow=true, surface=opaque, invalidation=auto and no wind",
         number_text_grouped((double)changed).text);
}

static void write_lights(const Import *import, VsmTrace *trace) {
    const ImportOptions *options = &import->options;
    for (uint32_t node = 0; node < import->gltf->node_count; node++) {
        if (!lacks_range(import, node))
            continue;
        char *id = gltf_member_id(SCENE_ID, &import->gltf->nodes[node], MEMBER_LIGHT, 0);
        vsmtrace_light(trace, id, NULL);
        vsmtrace_number(trace, "range", options->light_range);
        free(id);
    }
    if (options->has_sun) {
        vsmtrace_light(trace, SUN_ID, "directional");
        vsmtrace_vector(trace, "direction", options->sun.x, options->sun.y, options->sun.z);
    }
    node_fields_write(import->fields[TARGET_LIGHTS], trace);
}

static void write_file_camera(const Import *import, VsmTrace *trace) {
    char *id = gltf_member_id(SCENE_ID, &import->gltf->nodes[import->camera], MEMBER_CAMERA, 0);
    vsmtrace_camera(trace);
    vsmtrace_text(trace, "id", id);
    if (import->options.fov > 0)
        vsmtrace_number(trace, "fov", import->options.fov);
    free(id);
}

// Digits below a nanometre are noise, and in the way of someone who edits the trace.
static double tidy(double value) {
    return round(value * 1e9) / 1e9 + 0.0;
}

static void write_pose(const CameraPose *pose, const CameraPose *before, VsmTrace *trace) {
    if (pose->mark)
        vsmtrace_mark(trace, pose->mark);
    vsmtrace_camera(trace);
    vsmtrace_position(trace, tidy(pose->position.x), tidy(pose->position.y), tidy(pose->position.z));
    Quat turn = pose->rotation;
    double sign = turn.w < 0 ? -1 : 1;
    vsmtrace_rotation(trace, tidy(sign * turn.x), tidy(sign * turn.y), tidy(sign * turn.z), tidy(sign * turn.w));
    if (pose->fov != before->fov)
        vsmtrace_number(trace, "fov", tidy(pose->fov));
    if (pose->cut)
        vsmtrace_flag(trace, "cut", true);
}

static void write_path(const Import *import, VsmTrace *trace) {
    PathSampler sampler = {&import->path, .fps = import->options.fps};
    CameraPose before = {0};
    bool own_times = import->path.poses_are_frames;
    // Past the last pose the camera stays where it is.
    uint64_t frames = MIN(import->report->frames, own_times ? arrlenu(import->path.poses) : UINT64_MAX);
    for (uint64_t frame = 0; frame < frames; frame++) {
        CameraPose pose = own_times ? import->path.poses[frame] : path_sample(&sampler, (double)frame);
        if (pose.fov == 0 || import->options.fov > 0)
            pose.fov = field_of_view(import);
        if (own_times)
            vsmtrace_frame_at(trace, (int64_t)frame, tidy(pose.time));
        else
            vsmtrace_frame(trace, (int64_t)frame);
        write_pose(&pose, &before, trace);
        if (frame == 0) {
            // The lens must not stay that of a camera in the file, and a small model must not fall inside `near`.
            vsmtrace_number(trace, "near", tidy(CLAMP(box_width(import->survey.focus) / 50, MIN_NEAR, 0.1)));
            vsmtrace_number(trace, "ortho_width", 0);
        }
        before = pose;
    }
    if (import->options.fov == 0 && import->path.poses[0].fov == 0)
        note(import, "fov", "%d degrees across; see --fov", DEFAULT_FOV);
}

static bool write_trace(const Import *import, const ImportTarget *target, Error *error) {
    const ImportOptions *options = &import->options;
    VsmTraceOptions header = {.width = options->resolution[0],
                              .height = options->resolution[1],
                              .fps = options->fps,
                              .flush_frames = UINT32_MAX};
    VsmTrace *trace = vsmtrace_open_stream(target->stream, target->compressed, &header);
    if (!trace)
        return fail_system(error, "cannot start the trace: %s", strerror(errno));
    write_scene(import, target->model_reference, trace);
    write_lights(import, trace);
    if (import->camera == NONE)
        write_path(import, trace);
    else
        write_file_camera(import, trace);
    vsmtrace_frame(trace, (int64_t)import->report->frames - 1);
    bool ok = vsmtrace_flush(trace) || fail_system(error, "%s", vsmtrace_error(trace));
    vsmtrace_close(trace);
    return ok;
}

static ImportOptions with_defaults(ImportOptions options) {
    options.scale = options.scale > 0 ? options.scale : 1;
    options.path_file.fps = options.fps = options.fps > 0 ? options.fps : DEFAULT_FPS;
    options.light_range = options.light_range > 0 ? options.light_range : DEFAULT_RANGE;
    if (options.resolution[0] == 0) {
        options.resolution[0] = DEFAULT_WIDTH;
        options.resolution[1] = DEFAULT_HEIGHT;
    }
    return options;
}

bool import_model(const char *model, const ImportOptions *options, const ImportTarget *target, ImportReport *report,
                  Error *error) {
    *report = (ImportReport){0};
    Import import = {with_defaults(*options), .report = report, .fps_given = options->fps > 0};
    bool ok = open_model(&import, model, error) && choose_animation(&import, error) && choose_camera(&import, error) &&
              choose_length(&import, error);
    if (ok) {
        spare_skies(&import);
        choose_lights(&import);
        choose_light_fields(&import, model);
        ok = write_trace(&import, target, error);
    }
    camera_path_free(&import.path);
    node_fields_free(import.fields[TARGET_INSTANCES]);
    node_fields_free(import.fields[TARGET_LIGHTS]);
    survey_free(&import.survey);
    gltf_close(import.gltf);
    return ok;
}
