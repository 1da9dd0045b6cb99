#include "scene/playback.h"

#include "base/arena.h"
#include "base/memory.h"
#include "scene/edits.h"
#include "trace/reader.h"

#include <inttypes.h>
#include <string.h>

struct Playback {
    TraceReader *reader;
    const TraceLine *lines; // parsed and not yet applied
    size_t line_count;
    SceneState state;
    Loader loader;
    SceneWatcher watcher;
    char *path, *mark;
    bool build_clusters, started, failed;
    Error failure;

    // The last line that gave a time. Before any, frame 0 is at time 0.
    bool has_anchor;
    int64_t anchor_frame;
    double anchor_time;

    TraceSetting *settings;
    Arena setting_texts;
    uint64_t last_line, trace_hash;
    double progress;
};

static const char *keep_text(Playback *playback, const char *text) {
    return arena_copy(&playback->setting_texts, text, strlen(text) + 1);
}

static void keep_settings(Playback *playback, List settings, uint64_t line_number) {
    char *source = format_text("%s:%" PRIu64, trace_reader_name(playback->reader), line_number);
    const SettingText *assignments = settings.items;
    for (size_t i = 0; i < settings.count; i++) {
        TraceSetting setting = {keep_text(playback, assignments[i].name), keep_text(playback, assignments[i].value),
                                keep_text(playback, source)};
        arrput(playback->settings, setting);
    }
    free(source);
}

Playback *playback_open(const PlaybackOptions *options, Error *error) {
    if (options->resolution[0] > MAX_RESOLUTION || options->resolution[1] > MAX_RESOLUTION) {
        error_set(error, STATUS_BAD_INPUT, "the resolution is past the limit of %dx%d", MAX_RESOLUTION, MAX_RESOLUTION);
        return NULL;
    }
    TraceReader *reader = trace_reader_open(options->path, options->lines_path, error);
    if (!reader)
        return NULL;
    const TraceHeader *header = trace_reader_header(reader);
    Playback *playback = NEW(Playback);
    playback->reader = reader;
    playback->path = copy_text(options->path);
    playback->loader =
        (Loader){.trace_path = playback->path, .space = (Space)header->space, .files = &playback->state.files};
    playback->watcher = options->watcher;
    playback->build_clusters = !options->without_clusters;
    playback->last_line = header->number;
    playback->trace_hash = what_ifs_hash(options->what_ifs, header->hash);
    playback->state.edits = edits_create(options->what_ifs);
    playback->state.header = header;
    for (int axis = 0; axis < 2; axis++)
        playback->state.scene.resolution[axis] =
            options->resolution[axis] ? options->resolution[axis] : header->resolution[axis];
    state_cameras_reset(&playback->state);
    keep_settings(playback, header->settings, header->number);
    return playback;
}

void playback_close(Playback *playback) {
    if (!playback)
        return;
    loader_free(&playback->loader);
    state_free(&playback->state);
    trace_reader_close(playback->reader);
    arena_free(&playback->setting_texts);
    arrfree(playback->settings);
    free(playback->mark);
    free(playback->path);
    free(playback);
}

// NULL at the end.
static const TraceLine *peek_line(Playback *playback) {
    if (playback->line_count == 0) {
        List block = trace_reader_next(playback->reader);
        playback->lines = block.items;
        playback->line_count = block.count;
    }
    return playback->line_count > 0 ? playback->lines : NULL;
}

static bool fail_at(const Playback *playback, uint64_t line_number, Error *error) {
    return fail_within(error, "%s:%" PRIu64, trace_reader_name(playback->reader), line_number);
}

static bool apply_event(Playback *playback, const Event *event, size_t index, Error *error) {
    Load *load = NULL;
    if (event->op == OP_SET) {
        keep_settings(playback, event->settings, playback->lines->number);
        return true;
    }
    if (event->op == OP_MARK) {
        free(playback->mark);
        playback->state.scene.mark = playback->mark = copy_text(event->label);
        return true;
    }
    if (event->op == OP_MESH || event->op == OP_SCENE) {
        load = loader_take(&playback->loader, playback->lines, playback->line_count, index,
                           MAX_LIVING_TRIANGLES - playback->state.meshes.living_triangles);
        if (!load->ok) {
            *error = load->error;
            return fail_within(error, "%s \"%.200s\"", event->op == OP_MESH ? "mesh" : "scene", event->id.text);
        }
    }
    if (!state_apply(&playback->state, event, load, error))
        return false;
    if (event->op == OP_SCENE && playback->watcher.on_placed)
        playback->watcher.on_placed(playback->watcher.context, event->id.text, load->file->gltf);
    return true;
}

static bool apply_time(Playback *playback, const TraceLine *line, Error *error) {
    if (playback->has_anchor && line->frame == playback->anchor_frame && line->time != playback->anchor_time)
        return fail_input(error, "frame %u already has the time %.15g", line->frame, playback->anchor_time);
    if (playback->has_anchor && line->time < playback->anchor_time)
        return fail_input(error, "the time %.15g is before an earlier frame's %.15g", line->time,
                          playback->anchor_time);
    playback->has_anchor = true;
    playback->anchor_frame = line->frame;
    playback->anchor_time = line->time;
    return true;
}

static bool apply_line(Playback *playback, const TraceLine *line, Error *error) {
    if (line->has_time && !apply_time(playback, line, error))
        return fail_at(playback, line->number, error);
    const Event *events = line->events.items;
    for (size_t i = 0; i < line->events.count; i++)
        if (!apply_event(playback, &events[i], i, error)) {
            Error cause = *error;
            error_set(error, cause.status, "%s (column %u)", cause.message, events[i].column);
            return fail_at(playback, line->number, error);
        }
    playback->trace_hash = hash_chain(playback->trace_hash, line->hash);
    playback->progress = line->progress;
    playback->last_line = line->number;
    playback->lines++;
    playback->line_count--;
    return true;
}

// A line's faults show when the frames before it are done, without first simulating the gap up to it.
static bool check_upcoming(const Playback *playback, const TraceLine *line, Error *error) {
    int64_t frame = playback->state.scene.frame;
    if (line->fault) {
        *error = *line->fault;
        return false;
    }
    if (playback->started && line->frame < frame)
        error_set(error, STATUS_BAD_INPUT, "frame %u is out of order: it comes after frame %" PRId64, line->frame,
                  frame);
    else if (playback->started && line->frame - frame > MAX_FRAME_GAP)
        error_set(error, STATUS_BAD_INPUT, "the gap from frame %" PRId64 " to frame %u is past the limit of %d", frame,
                  line->frame, MAX_FRAME_GAP);
    else
        return true;
    return fail_at(playback, line->number, error);
}

static bool play_frame(Playback *playback, const TraceLine *line, Error *error) {
    Scene *scene = &playback->state.scene;
    if (!check_upcoming(playback, line, error))
        return false;
    scene->frame = playback->started ? scene->frame + 1 : line->frame;
    playback->started = true;
    arrclear(playback->settings);
    arena_reset(&playback->setting_texts);
    state_begin_frame(&playback->state);
    for (; line && line->frame == scene->frame; line = peek_line(playback))
        if (!check_upcoming(playback, line, error) || !apply_line(playback, line, error))
            return false;
    scene->time = playback->anchor_time + (double)(scene->frame - playback->anchor_frame) / playback->state.header->fps;
    return state_end_frame(&playback->state, playback->build_clusters, error) ||
           fail_at(playback, playback->last_line, error);
}

PlaybackStatus playback_next(Playback *playback, Error *error) {
    if (!playback->failed) {
        const TraceLine *line = peek_line(playback);
        if (!line)
            return PLAYBACK_END;
        playback->failed = !play_frame(playback, line, &playback->failure);
    }
    if (playback->failed)
        *error = playback->failure;
    return playback->failed ? PLAYBACK_FAILED : PLAYBACK_FRAME;
}

const TraceHeader *playback_header(const Playback *playback) {
    return playback->state.header;
}

const Scene *playback_scene(const Playback *playback) {
    return &playback->state.scene;
}

const TraceSetting *playback_settings(const Playback *playback, size_t *count) {
    *count = arrlenu(playback->settings);
    return playback->settings;
}

bool playback_assign_settings(const Playback *playback, SettingLayers *layers, Error *error) {
    layers->output_rows = playback_scene(playback)->resolution[1];
    size_t count;
    const TraceSetting *given = playback_settings(playback, &count);
    for (size_t i = 0; i < count; i++)
        if (!setting_layers_assign(layers, LAYER_TRACE, given[i].name, given[i].value, given[i].source, error))
            return false;
    return true;
}

MaterialCounts playback_materials(const Playback *playback) {
    return playback->loader.materials;
}

double playback_progress(const Playback *playback) {
    return playback->progress;
}

uint64_t playback_trace_hash(const Playback *playback) {
    return playback->trace_hash;
}

uint64_t playback_geometry_hash(const Playback *playback) {
    return playback->state.meshes.geometry_hash;
}
