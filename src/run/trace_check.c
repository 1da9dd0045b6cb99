#include "run/trace_check.h"

#include "base/memory_file.h"
#include "base/progress.h"

bool check_trace(Playback *playback, TraceTotals *totals, TraceNames *names, Error *error) {
    SettingLayers layers = {0};
    Progress progress = progress_begin("frames");
    PlaybackStatus status = PLAYBACK_FRAME;
    for (uint64_t frames = 1; status == PLAYBACK_FRAME; frames++) {
        status = playback_assign_settings(playback, &layers, error) ? playback_next(playback, error) : PLAYBACK_FAILED;
        if (status == PLAYBACK_FRAME && totals)
            trace_totals_add_frame(totals, playback_scene(playback));
        if (status == PLAYBACK_FRAME && names)
            trace_names_add_frame(names, playback_scene(playback));
        progress_update(&progress, frames, playback_progress(playback));
    }
    progress_end(&progress);
    setting_layers_free(&layers);
    return status == PLAYBACK_END;
}

// `lines_path` is as in PlaybackOptions.
static bool open_and_check(const char *path, const char *lines_path, Error *error) {
    Playback *playback =
        playback_open(&(PlaybackOptions){.path = path, .without_clusters = true, .lines_path = lines_path}, error);
    bool ok = playback && check_trace(playback, NULL, NULL, error);
    playback_close(playback);
    return ok;
}

bool check_trace_file(const char *path, Error *error) {
    return open_and_check(path, NULL, error);
}

bool check_trace_bytes(const char *path, const void *bytes, size_t size, Error *error) {
    MemoryFile file;
    bool ok = memory_file_create(&file, bytes, size, error) && open_and_check(path, file.path, error);
    memory_file_close(&file);
    return ok;
}
