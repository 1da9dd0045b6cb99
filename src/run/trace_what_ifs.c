#include "run/trace_what_ifs.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/pipe_copy.h"
#include "trace/reader.h"

// From its lines alone, which spares loading the meshes. A fault is left for the replay to meet.
static double seconds_of(const PlaybackOptions *trace) {
    TraceReader *reader = trace_reader_open(trace->path, trace->lines_path, &(Error){0});
    if (!reader)
        return 0;
    double fps = trace_reader_header(reader)->fps, start = 0, time = 0, frame = 0, first_frame = INFINITY;
    for (List block; (block = trace_reader_next(reader)).count > 0;) {
        const TraceLine *lines = block.items;
        for (size_t i = 0; i < block.count && !lines[i].fault; i++) {
            time = lines[i].has_time ? lines[i].time : time + (lines[i].frame - frame) / fps;
            frame = lines[i].frame;
            first_frame = MIN(first_frame, frame);
            start = frame == first_frame ? time : start;
        }
    }
    trace_reader_close(reader);
    return MAX(time - start, 0) + 1 / fps;
}

static void survey_scene(Survey *survey, const Scene *scene) {
    for (uint32_t handle = 0; handle < arrlenu(scene->instances); handle++) {
        const Instance *instance = &scene->instances[handle];
        if (instance->alive && instance->surface != SURFACE_FIRST_PERSON)
            survey_add(survey, (Placement){handle, instance->id, instance->group, scene->meshes[instance->mesh].mesh,
                                           instance->transform, !instance->visible,
                                           .is_water = instance->surface == SURFACE_WATER});
    }
}

// For the level as it stands in the first frame.
static bool make_path(const PlaybackOptions *trace, Playback *playback, MadePathKind kind, CameraPath *path,
                      Error *error) {
    if (playback_next(playback, error) == PLAYBACK_FAILED)
        return false;
    const Scene *scene = playback_scene(playback);
    Survey survey = {0};
    survey_scene(&survey, scene);
    bool ok = survey_finish(&survey) || fail_input(error, "%s: --path needs triangles in the first frame", trace->path);
    MadePathOptions options = {kind,
                               seconds_of(trace),
                               false,
                               scene->cameras[0].fov * (180 / PI),
                               {scene->resolution[0], scene->resolution[1]}};
    if (ok)
        *path = camera_path_make(&options, &survey);
    survey_free(&survey);
    return ok;
}

static bool find_path(PlaybackOptions *trace, ImportOptions *options, Error *error) {
    if (!pipe_copy_make(trace->path, &trace->lines_path, error))
        return false;
    PlaybackOptions first_look = *trace;
    first_look.without_clusters = true;
    first_look.what_ifs = what_ifs_copy(trace->what_ifs);
    Playback *playback = playback_open(&first_look, error);
    CameraPath *path = &trace->what_ifs->path;
    options->path_file.fps = playback ? playback_header(playback)->fps : 0;
    bool ok = playback && (options->has_made_path ? make_path(trace, playback, options->made_path, path, error)
                                                  : camera_path_read(path, &options->path_file, error));
    playback_close(playback);
    what_ifs_free(first_look.what_ifs);
    return ok;
}

bool what_ifs_prepare(PlaybackOptions *trace, ImportOptions *options, Error *error) {
    WhatIfs *what_ifs = trace->what_ifs;
    for (FieldTarget target = 0; target < TARGET_COUNT; target++) {
        what_ifs->rules[target] = options->rules[target];
        options->rules[target] = (FieldRules){0};
    }
    what_ifs->has_sun = options->has_sun;
    what_ifs->sun = options->sun;
    what_ifs->fov = options->fov;
    return (!options->path_file.file && !options->has_made_path) || find_path(trace, options, error);
}

void what_ifs_finish(WhatIfs *what_ifs, const char *trace) {
    if (!what_ifs || interrupt_requested()) // see replay_close()
        return;
    char *source = format_text("the replayed frames of %s", trace);
    for (FieldTarget target = 0; what_ifs->was_played && target < TARGET_COUNT; target++)
        field_rules_warn_of_unmatched(&what_ifs->rules[target], source);
    free(source);
    what_ifs_free(what_ifs);
}
