#include "report/inputs.h"

#include "base/file.h"
#include "base/folder.h"
#include "base/memory.h"
#include "base/text.h"
#include "run/sweep/results.h"
#include "scene/playback.h"
#include "stats/capture.h"
#include "stats/run_list.h"

static bool is_sweep(const char *folder) {
    char *index = path_join(folder, INDEX_NAME);
    bool found = path_exists(index);
    free(index);
    return found;
}

static bool add_folder(ReportInputs *inputs, const char *folder, bool is_only_path, Error *error) {
    if (is_sweep(folder)) {
        inputs->sweep = folder;
        return (is_only_path && !inputs->trace) ||
               fail_input(error, "%s holds a sweep, which gets a report of its own", folder);
    }
    char **names = NULL;
    bool ok = stats_files_in(folder, &names, error) && (names || fail_input(error, "%s holds no stats files", folder));
    for (size_t i = 0; i < arrlenu(names); i++)
        arrput(inputs->stats, path_join(folder, names[i]));
    texts_free(names);
    return ok;
}

// A pipe is taken for stats, since looking would use it up.
static bool is_trace(const char *path) {
    Error ignored;
    if (text_equal(path, "-") || !path_is_regular_file(path))
        return false;
    Playback *playback = playback_open(&(PlaybackOptions){.path = path, .without_clusters = true}, &ignored);
    if (playback)
        playback_close(playback);
    return playback;
}

bool report_inputs_sort(ReportInputs *inputs, const char *const *paths, size_t count, Error *error) {
    for (size_t i = 0; i < count; i++) {
        const char *path = paths[i];
        if (path_is_folder(path)) {
            if (!add_folder(inputs, path, count == 1, error))
                return false;
        } else if (capture_is_file(path)) {
            if (inputs->capture)
                return fail_input(error, "a report takes one capture");
            inputs->capture = path;
        } else if (!inputs->trace && is_trace(path)) {
            inputs->trace = path;
        } else {
            arrput(inputs->stats, copy_text(path));
        }
    }
    return true;
}

void report_inputs_free(ReportInputs *inputs) {
    texts_free(inputs->stats);
}
