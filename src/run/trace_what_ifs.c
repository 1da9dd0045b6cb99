#include "run/trace_what_ifs.h"

#include "base/interrupt.h"
#include "base/memory.h"
#include "base/pipe_copy.h"

static bool find_path(PlaybackOptions *trace, ImportOptions *options, Error *error) {
    if (!pipe_copy_make(trace->path, &trace->lines_path, error))
        return false;
    Playback *playback = playback_open(
        &(PlaybackOptions){trace->path, .without_clusters = true, .lines_path = trace->lines_path}, error);
    if (!playback)
        return false;
    options->path_file.fps = playback_header(playback)->fps;
    bool ok = camera_path_read(&trace->what_ifs->path, &options->path_file, error);
    playback_close(playback);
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
    return !options->path_file.file || find_path(trace, options, error);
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
